/* A trial's file in the result folder: its report, or why it failed. */
#ifndef PAPIRTS_BENCH_STORE_H
#define PAPIRTS_BENCH_STORE_H

#include "bench/trial.h"

enum stored_state {
  STORED_NOTHING,    /* or a failure, which is tried again */
  STORED_REPEATABLE, /* another run would give the same counts */
  STORED_VARYING
};

enum stored_state store_state(const struct job *job, const struct trial *trial);

/* The trial's report, which the caller frees. NULL if there is none, or only a failure. */
json_t *store_load(const struct job *job, const struct trial *trial);

/* Takes over the outcome's report. */
void store_save(const struct job *job, const struct trial *trial, const struct outcome *outcome);

#endif
