/* The gate: was each program shown to keep within its limits, or shown to break one? */
#ifndef PAPIRTS_GATE_H
#define PAPIRTS_GATE_H

#include "compare/comparison.h"
#include "compare/rules.h"

enum verdict {
  VERDICT_WITHIN_LIMIT,
  VERDICT_ABOVE_LIMIT,
  /* The rest say why it cannot be judged. */
  VERDICT_TOO_NOISY, /* the true change may lie on either side of the limit */
  VERDICT_HAS_OBSTACLE,
  VERDICT_OTHER_MACHINE,
  VERDICT_SINGLE_RUN
};

/* `checks` is how many the whole gate makes. */
enum verdict gate_verdict(const struct change *change, double threshold, size_t checks);

/* Tells its findings on stderr, and returns the exit status. */
int gate_judge(const struct comparison *comparison, const struct rules *rules);

#endif
