/* A trial's file in the result folder: its report, or why it failed. */
#ifndef PAPIRTS_BENCH_STORE_H
#define PAPIRTS_BENCH_STORE_H

#include "bench/trial.h"

/* The trial's report, which the caller frees. NULL if there is none, or only a failure. */
json_t *store_load(const struct job *job, const struct trial *trial);

/* Takes over the outcome's report. */
void store_save(const struct job *job, const struct trial *trial, const struct outcome *outcome);

/* Ends the command unless all stored runs of the trial's program and variant are of this job, and
 * of the code and files that the `fresh` report has just seen. */
void store_require_same(const struct job *job, const struct trial *trial, const json_t *fresh);

#endif
