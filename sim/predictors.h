/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The predictors of conditional and indirect branches. */
#ifndef SIM_PREDICTORS_H
#define SIM_PREDICTORS_H

#include "pub_tool_basics.h"

enum { SITE_BITS = 16, INDIRECT_SITE_SHIFT = 64 - SITE_BITS };

/* A branch is known by its "site": a hash of its address, of SITE_BITS bits. */
static inline ULong branch_site(Addr address) {
  return (address * 0x9E3779B97F4A7C15ULL) >> (64 - SITE_BITS);
}

/* A conditional branch is one word: its site, with the outcome in the next 16 bits. */
static inline ULong conditional_branch(Addr address, Bool taken) {
  return (ULong)taken << SITE_BITS | branch_site(address);
}

/* An indirect branch is one word: these bits added to its target. */
static inline ULong indirect_site_bits(Addr address) {
  return branch_site(address) << INDIRECT_SITE_SHIFT;
}

/* Each plays branches through a predictor, and counts them and their misses. */
void predictors_replay_conditional(const ULong *branches, SizeT count);
void predictors_replay_indirect(const ULong *branches, SizeT count);

#endif
