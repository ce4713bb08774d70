/* A file is read where it is, and a pipe is copied. A terminal is left alone. So is a pipe that
 * stays silent, because CI systems and ssh hand one to every command, and never close it. */
#include "bench/standard_input.h"

#include "command.h"
#include "scratch.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUR_INPUT "/proc/self/fd/0"

enum { PATIENCE_SECONDS = 3, MOST_MEBIBYTES = 1024 };

static bool was_idle;

static bool is_ready_within(long seconds) {
  return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, (int)seconds * 1000) > 0;
}

static void wait_for_more(long timeout_seconds) {
  static bool was_said;
  if (is_ready_within(MIN(PATIENCE_SECONDS, timeout_seconds)))
    return;
  if (!was_said)
    message("waiting for the end of standard input, which every run is to get");
  was_said = true;
  if (!is_ready_within(MAX(timeout_seconds - PATIENCE_SECONDS, 0)))
    fatal("standard input has not ended, and has been silent for %ld s; give a file, or </dev/null",
          timeout_seconds);
}

static char *copy_input(long timeout_seconds) {
  FILE *copy = scratch_file(); /* stays open: it has no other name than its descriptor */
  char block[1 << 16];
  size_t total = 0;
  for (ssize_t length = 1; length > 0; total += (size_t)length) {
    wait_for_more(timeout_seconds);
    length = read(STDIN_FILENO, block, sizeof block);
    if (length < 0 || fwrite(block, 1, (size_t)length, copy) != (size_t)length || fflush(copy) != 0)
      fatal("cannot copy standard input: %s", g_strerror(errno));
    if (total > (size_t)MOST_MEBIBYTES << 20)
      fatal("standard input is longer than %d MiB; give it as a file, with <FILE", MOST_MEBIBYTES);
  }
  return total > 0 ? g_strdup_printf("/proc/self/fd/%d", fileno(copy)) : NULL;
}

static char *keep_file(long timeout_seconds) {
  off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (start == 0 && access(OUR_INPUT, R_OK) == 0)
    return g_strdup(OUR_INPUT);
  char *path = copy_input(timeout_seconds);
  lseek(STDIN_FILENO, start, SEEK_SET); /* a shell's loop may be reading its lines from there */
  return path;
}

char *standard_input_keep(long timeout_seconds) {
  struct stat input;
  if (fstat(STDIN_FILENO, &input) != 0)
    return NULL;
  if (S_ISREG(input.st_mode))
    return input.st_size > 0 ? keep_file(timeout_seconds) : NULL;
  if (!S_ISFIFO(input.st_mode) && !S_ISSOCK(input.st_mode))
    return NULL;
  if (is_ready_within(PATIENCE_SECONDS))
    return copy_input(timeout_seconds);
  was_idle = true;
  message("nothing came on standard input in %d s, so the runs get none; </dev/null saves the wait",
          PATIENCE_SECONDS);
  return NULL;
}

bool standard_input_came_late(void) {
  int waiting = 0;
  return was_idle && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}
