/* A sweep: a variant for each value of a flag. */
#ifndef PAPIRTS_BENCH_SWEEP_H
#define PAPIRTS_BENCH_SWEEP_H

#include "bench/job.h"

/* Takes FLAG=FIRST..LAST, which doubles, or FLAG=A,B,C. The flag may be empty. */
void job_add_sweep(struct job *job, const char *sweep);

#endif
