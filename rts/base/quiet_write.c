/* Writing with SIGPIPE and SIGXFSZ held back. */
#include "base/quiet_write.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static bool write_all(int descriptor, const char *bytes, size_t length) {
  while (length > 0) {
    ssize_t written = write(descriptor, bytes, length);
    if (written >= 0) {
      bytes += written;
      length -= (size_t)written;
    } else if (errno == EAGAIN) { /* the program made it non-blocking */
      poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

static bool write_without_signals(FILE *stream, int descriptor, const char *bytes, size_t length) {
  sigset_t raised, old_mask, pending;
  sigemptyset(&raised);
  sigaddset(&raised, SIGPIPE);
  sigaddset(&raised, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &raised, &old_mask);
  sigpending(&pending);

  bool written = (!stream || fflush(stream) == 0) && write_all(descriptor, bytes, length);
  int error = errno;

  /* Take back the signal that we raised, unless the program had one coming anyway. */
  int signal_number = error == EPIPE ? SIGPIPE : SIGXFSZ;
  if (!written && !sigismember(&pending, signal_number)) {
    sigemptyset(&raised);
    sigaddset(&raised, signal_number);
    sigtimedwait(&raised, NULL, &(struct timespec){0});
  }
  pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
  errno = error;
  return written;
}

bool quiet_write(int descriptor, const char *bytes, size_t length) {
  return write_without_signals(NULL, descriptor, bytes, length);
}

bool quiet_write_stream(FILE *stream, const char *bytes, size_t length) {
  return write_without_signals(stream, fileno(stream), bytes, length);
}
