/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the data accesses of a block and records those that can change a cache. */
#ifndef SIM_ACCESSES_H
#define SIM_ACCESSES_H

#include "recorder.h"
#include "steps.h"

/* `size` bytes at a constant distance from a temporary, or from 0 if that is IRTemp_INVALID. */
struct access {
  IRTemp base;
  Long offset;
  Int size;
};

struct access_finder {
  struct recorder *recorder;
  struct step_writer *steps;
  struct access *temporaries; /* for each, the base and offset that it is known to equal */
  /* The current instruction's last access, if it was a read. */
  const IRExpr *read_address;
  Int read_size;
  /* A run of consecutive accesses that are close together. */
  Bool in_run;
  struct access first, lowest, highest;
};

Bool accesses_memory(const IRStmt *statement);

void accesses_begin(struct access_finder *finder, struct recorder *recorder,
                    struct step_writer *steps);

/* Is shown each statement, before it is copied to the instrumented block. */
void accesses_visit(struct access_finder *finder, const IRStmt *statement);

/* Appends the words of the current run. Comes before each recorder_commit. */
void accesses_end_run(struct access_finder *finder);

#endif
