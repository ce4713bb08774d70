/* A suite: a folder with a folder for each program. docs/benchmarking.md gives the layout. */
#ifndef PAPIRTS_BENCH_SUITE_H
#define PAPIRTS_BENCH_SUITE_H

#include "bench/job.h"

struct suite {
  const char *folder;
  const char *executables; /* their folder; NULL if each is in its program's own */
  const char *size;        /* "fast" or "normal" */
};

/* Adds the programs that `only` lists, with commas between them, or all if it is NULL. */
void job_add_suite(struct job *job, const struct suite *suite, const char *only);

#endif
