/* The gate: has any program grown by more than a rule allows, beyond noise? */
#ifndef PAPIRTS_GATE_H
#define PAPIRTS_GATE_H

#include "compare/comparison.h"

struct rule {
  const char *metric;
  double threshold;       /* a fraction */
  char hint[REASON_SIZE]; /* if no result has the metric, names the nearest that one has */
};

enum verdict {
  VERDICT_WITHIN_LIMIT,
  VERDICT_MAY_BE_NOISE, /* above the limit, but not beyond doubt */
  VERDICT_ABOVE_LIMIT,
  /* The rest say why it cannot be judged. */
  VERDICT_HAS_OBSTACLE,
  VERDICT_OTHER_MACHINE,
  VERDICT_ONE_SIMULATED_RUN,
  VERDICT_ONE_MEASURED_RUN
};

/* `tail` is the chance of a false alarm that this one check may take. */
enum verdict gate_verdict(const struct change *change, double threshold, double tail);

/* Tells its findings on stderr, and returns the exit status. */
int gate_judge(const struct comparison *comparison, const struct rule *rules, size_t rule_count);

#endif
