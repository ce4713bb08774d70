/* Gives the flags of --rts to a Haskell program that plain ghc linked; see rts/ghcrts/getenv.c. */
#ifndef PAPIRTS_BENCH_PLAIN_GHC_H
#define PAPIRTS_BENCH_PLAIN_GHC_H

#include "bench/job.h"

#include <jansson.h>
#include <stdio.h>

/* Whether the trial's program and variant are run with our library for that. */
bool plain_ghc_is_tried(const struct trial *trial);

/* Starts to try it, if this run was the first to show a program without any host of ours. Returns
 * whether it did. */
bool plain_ghc_start_trying(const struct trial *trial, const json_t *report);

/* Takes over an environment, and returns it with the library. `receipt` is an empty file. */
char **plain_ghc_add_library(char **environment, FILE *receipt);

/* If the program took the flags, adds the settings that they and its own +RTS lead to. */
void plain_ghc_note_settings(json_t *report, const char *flags, FILE *receipt, FILE *errors);

#endif
