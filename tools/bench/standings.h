/* All that is known of one program's variants, and the verdict. The table and the picture show it.
 */
#ifndef PAPIRTS_BENCH_STANDINGS_H
#define PAPIRTS_BENCH_STANDINGS_H

#include "bench/timing.h"
#include "results/results.h"

struct standings {
  const struct job *job;
  const struct program *program;
  const struct results *sets; /* the counts of each variant */
  struct timing *timings;     /* of each variant */

  /* Why a variant takes no part, in a word or two; NULL if it does. */
  const char *excluded[MAX_VARIANTS];
  char *remark;           /* on the values' effect, or NULL */
  const char *no_verdict; /* why the variants cannot be ranked, or NULL */
  struct ranking by_time, by_event;
};

struct standings standings_of(const struct job *job, const struct program *program,
                              const struct results *sets);
void standings_free(struct standings *standings);

/* The counts of the job's main event, unless another is named. */
struct series standings_series(const struct standings *standings, size_t variant, const char *phase,
                               const char *event);

/* The ranking that the verdict goes by. */
const struct ranking *standings_ranking(const struct standings *standings);

/* These return a line, which the caller frees. The first starts with "Best:" or "No clear best".
 * The second names the smallest value that is nearly the fastest; NULL unless they are numbers. */
char *standings_verdict(const struct standings *standings);
char *standings_smallest(const struct standings *standings);

#endif
