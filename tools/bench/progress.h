/* Shows how far a job is: on one line that is rewritten on a terminal, or else a line for each run.
 */
#ifndef PAPIRTS_BENCH_PROGRESS_H
#define PAPIRTS_BENCH_PROGRESS_H

#include "bench/job.h"

#include <glib.h>

/* The steps are the runs if their number is known, and otherwise the programs. */
struct progress {
  size_t steps, done;
  gint64 start; /* in GLib's monotonic microseconds */
};

void progress_show(const struct progress *progress, const struct trial *trial);
void progress_clear(void);

#endif
