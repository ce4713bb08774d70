/* A file is read where it is, and a pipe is copied. A terminal is left alone. A silent pipe may be
 * a slow producer's, or one that a CI system or ssh hands to every command and never closes. Only
 * the programs can tell: those that need the input wait for it. */
#include "bench/standard_input.h"

#include "command.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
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

/* The reading end of a pipe that brings nothing, and ends as soon as our input stirs. A child holds
 * its other end, and goes when either happens or we close ours. */
static int silent_stand_in(void) {
  int ends[2];
  pid_t holder = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (holder < 0)
    fatal("cannot wait for standard input: %s", g_strerror(errno));
  if (holder == 0) {
    close(ends[0]);
    poll((struct pollfd[]){{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = ends[1]}}, 2, -1);
    _exit(0);
  }
  close(ends[1]);
  return ends[0];
}

static char *keep_pipe(long timeout_seconds, input_trier *try_programs, const void *context) {
  if (is_ready_within(PATIENCE_SECONDS))
    return copy_input(timeout_seconds);
  message("nothing came on standard input in %d s; a program that reads it now waits for it. If "
          "none is meant, give </dev/null",
          PATIENCE_SECONDS);
  int stand_in = silent_stand_in();
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", stand_in);
  bool all_ended = try_programs(path, context);
  close(stand_in);
  if (is_ready_within(0))
    return copy_input(timeout_seconds);
  if (!all_ended)
    fatal("a program took more than %ld s while standard input was silent, and may have waited for "
          "it; give a file, or </dev/null",
          timeout_seconds);
  was_idle = true;
  return NULL;
}

char *standard_input_keep(long timeout_seconds, input_trier *try_programs, const void *context) {
  struct stat input;
  if (fstat(STDIN_FILENO, &input) != 0)
    return NULL;
  if (S_ISREG(input.st_mode))
    return input.st_size > 0 ? keep_file(timeout_seconds) : NULL;
  bool is_pipe = S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode);
  return is_pipe ? keep_pipe(timeout_seconds, try_programs, context) : NULL;
}

bool standard_input_came_late(void) {
  int waiting = 0;
  return was_idle && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}
