/* Timing the variants of a job natively, whatever it counts. */
#ifndef PAPIRTS_BENCH_RACE_H
#define PAPIRTS_BENCH_RACE_H

#include "bench/job.h"

/* Does the timed runs that the folder lacks, if the job has variants. Returns how many failed. */
size_t time_variants(const struct job *job, const struct program *program);

#endif
