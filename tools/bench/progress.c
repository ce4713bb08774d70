/* Writes the line of progress. */
#include "bench/progress.h"

#include "base/message.h"

#include <stdio.h>
#include <unistd.h>

void progress_clear(void) {
  if (isatty(STDERR_FILENO))
    (void)fputs("\r\033[K", stderr);
}

void progress_show(const struct progress *progress, const struct trial *trial) {
  size_t done = progress->done;
  char left[48] = "", name[48];
  if (done > 0) {
    double each =
        (double)(g_get_monotonic_time() - progress->start) / G_USEC_PER_SEC / (double)done;
    long seconds = (long)(each * (double)(progress->steps - done)) + 1;
    TEXT_SET(left, ", about %ld:%02ld left", seconds / 60, seconds % 60);
  }
  TEXT_SET(name, "%.24s%s%.16s", trial->program->name, trial->variant->name[0] ? " " : "",
           trial->variant->name);
  progress_clear();
  (void)fprintf(stderr, "[%zu/%zu] %s, run %ld%s%s", done + 1, progress->steps,
                text_make_printable(name), trial->repeat, left, isatty(STDERR_FILENO) ? "" : "\n");
}
