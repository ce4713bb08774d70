/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Predicts the direction of conditional branches and the target of indirect ones, each from the
 * branch's address and the recent history of its kind. The loops avoid branching on what they
 * replay: the host would mispredict wherever the program does. */
#include "predictors.h"

#include "counts.h"

enum {
  OUTCOMES_REMEMBERED = 14,
  TARGET_TABLE_BITS = 12,
  TARGETS_REMEMBERED = 4,
  TARGET_TABLE_MASK = (1 << TARGET_TABLE_BITS) - 1
};

/* Two-bit saturating counters; 2 and 3 predict "taken". */
static UChar directions[1 << SITE_BITS];
static ULong outcome_history;

void predictors_replay_conditional(const ULong *branches, SizeT count) {
  /* By outcome and counter. */
  static const struct {
    UChar counter, missed;
  } steps[2][4] = {{{0, 0}, {0, 0}, {1, 1}, {2, 1}}, {{1, 1}, {2, 1}, {3, 0}, {3, 0}}};
  ULong history = outcome_history, misses = 0;
#pragma GCC unroll 4
  for (SizeT index = 0; index < count; index++) {
    ULong taken = branches[index] & 1;
    ULong slot = (branches[index] >> 1) ^ (history & ((1 << OUTCOMES_REMEMBERED) - 1));
    UChar counter = directions[slot];
    misses += steps[taken][counter].missed;
    directions[slot] = steps[taken][counter].counter;
    history = history * 2 + taken;
  }
  outcome_history = history;
  counts_add(SIM_CONDITIONAL_BRANCHES, count);
  counts_add(SIM_CONDITIONAL_MISSES, misses);
}

/* Entries are whole branches, so the site in their top bits serves as a tag. */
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
