/* One run of one program, through papirts run. */
#ifndef PAPIRTS_TRIAL_H
#define PAPIRTS_TRIAL_H

#include "bench/job.h"

#include <jansson.h>

struct trial {
  const struct program *program;
  const struct variant *variant;
  size_t part;
  long repeat;
  bool deterministic; /* with GHC's timer off and Python's hashes fixed */
};

/* Returns the report, or NULL with the cause in `failure`, of REASON_SIZE. If the command is
 * interrupted meanwhile, it ends the run and then the command. */
json_t *trial_run(const struct job *job, const struct trial *trial, char *failure);

/* Whether the trial is of a Haskell program that goes on as if GHCRTS were not set, as under
 * -rtsopts=none and ignoreAll. To tell, it starts the command, which may empty its output files. */
bool trial_ignores_rts_flags(const struct job *job, const struct trial *trial);

#endif
