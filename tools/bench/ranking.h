/* Which of several variants is the least, and which cannot be told from it. docs/sweeps.md gives
 * the method. */
#ifndef PAPIRTS_BENCH_RANKING_H
#define PAPIRTS_BENCH_RANKING_H

#include "bench/job.h"
#include "results/statistics.h"

enum { MAX_ROUNDS = 100 };

/* A variant's time in each round. In a round, every variant runs once. */
struct times {
  size_t rounds; /* 0 keeps the variant out of a ranking */
  double seconds[MAX_ROUNDS];
};

/* An estimate with its 95% interval. */
struct estimate {
  double value, low, high;
};

/* The geometric mean. */
struct estimate times_mean(const struct times *times);

/* How many times as long `one` takes as `other`, round by round. */
struct estimate times_ratio(const struct times *one, const struct times *other);

struct ranking {
  size_t ranked;              /* how many variants took part */
  size_t tied;                /* how many of them may be the least; if 1, the first has won */
  size_t order[MAX_VARIANTS]; /* the indices of those, the least first */
  bool is_settled;            /* further rounds are unlikely to change it */
};

struct ranking rank_times(const struct times *times, size_t variant_count);

/* A variant's counts of an event. */
struct counts {
  struct sample sample; /* size 0 keeps the variant out */
  bool is_simulated;    /* simulated, so that runs do not tie by chance */
};

struct ranking rank_counts(const struct counts *counts, size_t variant_count);

#endif
