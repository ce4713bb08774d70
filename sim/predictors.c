/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Predicts the direction of conditional branches and the target of indirect ones, each from the
 * branch's address and the recent history of its kind. The loops avoid branching on what they
 * replay: the real CPU would mispredict wherever the program does. */
#include "predictors.h"

#include "counts.h"

enum {
  OUTCOMES_REMEMBERED = 14,
  TARGET_TABLE_BITS = 12,
  TARGETS_REMEMBERED = 4,
  TARGET_TABLE_MASK = (1 << TARGET_TABLE_BITS) - 1
};

/* One table look-up gives a counter's next value, plus MISS if its prediction was wrong. The values
 * of a whole trace add up to less than MISS, so their sum divided by MISS is the number of misses.
 */
enum { MISS = 1 << 24 };

/* Two-bit saturating counters; 2 and 3 predict "taken". */
static UChar directions[1 << SITE_BITS];
static ULong outcome_history;

void predictors_replay_conditional(const ULong *branches, SizeT count) {
  /* Indexed by the outcome, and then by the counter. */
  static const ULong steps[2][4] = {{0, 0, MISS + 1, MISS + 2}, {MISS + 1, MISS + 2, 3, 3}};
  ULong history = outcome_history, sum = 0;
#pragma GCC unroll 4
  for (SizeT index = 0; index < count; index++) {
    /* Loading the site and the outcome apart is cheaper than splitting the word. */
    const UShort *fields = (const UShort *)&branches[index];
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): fields[1] is part of that word. */
    ULong slot = fields[0] ^ history, taken = fields[1];
    ULong step = steps[taken][directions[slot]];
    directions[slot] = (UChar)step;
    sum += step;
    history = (history * 2 + taken) & ((1 << OUTCOMES_REMEMBERED) - 1);
  }
  outcome_history = history;
  counts_add(SIM_CONDITIONAL_BRANCHES, count);
  counts_add(SIM_CONDITIONAL_MISSES, sum / MISS);
}

/* by_site has each branch's last target. by_path has the target that last followed the same recent
 * targets, and is preferred. An entry is a whole word of the trace, so its top bits tell whether it
 * is this branch's, or that of another with the same index. */
static ULong by_site[1 << TARGET_TABLE_BITS], by_path[1 << TARGET_TABLE_BITS];
static ULong path_history;

void predictors_replay_indirect(const ULong *branches, SizeT count) {
  ULong path = path_history, misses = 0;
  for (SizeT index = 0; index < count; index++) {
    ULong branch = branches[index];
    ULong site = branch >> INDIRECT_SITE_SHIFT;
    ULong *last = &by_site[site & TARGET_TABLE_MASK];
    ULong *after_path = &by_path[(site ^ path) & TARGET_TABLE_MASK];
    ULong fallback = *last, specific = *after_path;
    ULong predicted = specific >> INDIRECT_SITE_SHIFT == site ? specific : fallback;
    misses += predicted != branch;
    /* A branch that its last target predicts takes no room in the table of paths. */
    *after_path = predicted != branch ? branch : specific;
    *last = branch;
    path = path << (TARGET_TABLE_BITS / TARGETS_REMEMBERED) ^ branch_site(branch);
  }
  path_history = path;
  counts_add(SIM_INDIRECT_BRANCHES, count);
  counts_add(SIM_INDIRECT_MISSES, misses);
}
