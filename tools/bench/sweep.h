/* A sweep: a variant for each value of a flag. */
#ifndef PAPIRTS_BENCH_SWEEP_H
#define PAPIRTS_BENCH_SWEEP_H

#include "bench/job.h"

/* Takes FLAG=FIRST..LAST, which doubles, or FLAG=A,B,C. The flag may be empty. */
void job_add_sweep(struct job *job, const char *sweep);

/* A value such as 0, 1.5 or 64k as a number; NAN if it is none. */
double sweep_number(const char *value);

/* Whether every variant's value is a number. */
bool sweep_is_of_numbers(const struct job *job);

#endif
