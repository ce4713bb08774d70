/* One run of one program, through papirts run. If we are interrupted meanwhile, the run ends, and
 * then the command. */
#ifndef PAPIRTS_BENCH_TRIAL_H
#define PAPIRTS_BENCH_TRIAL_H

#include "base/message.h"
#include "bench/job.h"

#include <jansson.h>

/* Either a report or a failure. */
struct outcome {
  json_t *report;            /* the caller frees */
  char failure[REASON_SIZE]; /* for people; empty if there is a report */
  bool refused_rts_flags;    /* it failed as a Haskell program does that lacks -rtsopts */
};

struct outcome trial_run(const struct job *job, const struct trial *trial);

/* Whether the trial is of a Haskell program that goes on as if GHCRTS were not set, as under
 * -rtsopts=none and ignoreAll. To tell, it starts the command, which may empty its output files. */
bool trial_ignores_rts_flags(const struct job *job, const struct trial *trial);

#endif
