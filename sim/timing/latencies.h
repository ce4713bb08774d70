/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each of VEX's operations costs. The figures are those that x86-64 cores since Ice Lake and
 * Zen 3 have about in common, and are the same for every modelled machine. */
#ifndef SIM_TIMING_LATENCIES_H
#define SIM_TIMING_LATENCIES_H

#include "pub_tool_basics.h"

#include "pub_tool_tooliface.h"

enum unit { ANY_UNIT, MULTIPLIER, DIVIDER, FLOATING_POINT, LOAD_UNIT, STORE_UNIT, UNITS };

struct cost {
  UChar latency;          /* in cycles */
  UChar unit;             /* an enum unit */
  UChar busy_half_cycles; /* for which the instruction keeps others from that unit */
};

enum {
  LOCKED_CYCLES = 18,       /* a locked instruction or a fence, which nothing overlaps */
  HELPER_CYCLES = 20,       /* rdtsc, pcmpistri and the like, which VEX does in a function */
  STRING_START_CYCLES = 20, /* a rep instruction */
  STRING_LINE_CYCLES = 1    /* and each piece of it, beside its accesses */
};

struct cost cost_of(IROp operation);

#endif
