/* Whether a value for a flag of GHC's reached the program, by what its runtime reported. */
#ifndef PAPIRTS_BENCH_EFFECT_H
#define PAPIRTS_BENCH_EFFECT_H

#include "bench/timing.h"

/* Marks each variant whose value is not known to have had an effect. Returns a sentence that says
 * why, or what could not be checked, or else NULL. The caller frees. */
char *find_ineffective(const struct job *job, const struct program *program,
                       const struct timing *timings, bool *is_ineffective);

#endif
