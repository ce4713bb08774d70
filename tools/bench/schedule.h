/* Doing the runs of a job. */
#ifndef PAPIRTS_BENCH_SCHEDULE_H
#define PAPIRTS_BENCH_SCHEDULE_H

#include "bench/job.h"

/* Does the runs that the folder lacks. Returns how many failed. */
size_t job_run(const struct job *job);

#endif
