/* The ranges are wide where CPUs differ: prefetches, page walks and speculation add events, and a
 * prefetcher or a clever replacement policy takes some misses away. What catches a wrong code is
 * contrast. Each event has a loop that must cause it, and others that must not, and those are the
 * loops that would cause the events most like it. */
#include "doctor/expectations.h"

#include "base/message.h"

#define NONE 0, 0.05

/* clang-format off */
const struct expectation expectations[] = {
    /* A multiplication takes from 2 to 5 cycles. */
    {"cycles", LOOP_MULTIPLIES, 14, 64},
    {"cycles", LOOP_NOPS, 3, 200},

    {"instructions", LOOP_MULTIPLIES, 9.99, 10.1},
    {"instructions", LOOP_NOPS, 65.9, 66.2},
    {"instructions", LOOP_LOADS, 5.99, 6.1},

    {"l1d-accesses", LOOP_MULTIPLIES, NONE},
    {"l1d-accesses", LOOP_LOADS, 3, 5.5},
    {"l1d-accesses", LOOP_STORES, 2, 9}, /* stores may be merged, or looked up twice */

    {"l1d-misses", LOOP_LOADS, NONE},
    {"l1d-misses", LOOP_IN_L2, 0.4, 4},
    {"l1d-misses", LOOP_MEMORY, 0.4, 12},

    {"l2-accesses", LOOP_LOADS, NONE},
    {"l2-accesses", LOOP_IN_L2, 0.4, 5}, /* on Arm, each eviction from level 1 is one more */
    {"l2-accesses", LOOP_MEMORY, 0.4, 16},

    {"l2-hits", LOOP_LOADS, NONE},
    {"l2-hits", LOOP_IN_L2, 0.3, 5},

    {"l2-misses", LOOP_IN_L2, 0, 0.35},
    {"l2-misses", LOOP_PAST_L2, 0.4, 12},
    {"l2-misses", LOOP_MEMORY, 0.4, 12},

    {"llc-accesses", LOOP_IN_L2, 0, 0.35},
    {"llc-accesses", LOOP_PAST_L2, 0.4, 12},
    {"llc-accesses", LOOP_MEMORY, 0.4, 12},

    /* No loop is sure to hit the last level, which other programs share. */
    {"llc-misses", LOOP_IN_L2, 0, 0.2},
    {"llc-misses", LOOP_PAGES, 0, 0.2},
    {"llc-misses", LOOP_MEMORY, 0.3, 12},

    {"branches", LOOP_MULTIPLIES, 0.98, 1.1},
    {"branches", LOOP_STEADY_BRANCH, 1.96, 2.2},
    {"branches", LOOP_CALLS, 2.94, 3.3},

    {"branch-misses", LOOP_STEADY_BRANCH, NONE},
    {"branch-misses", LOOP_RANDOM_BRANCH, 0.4, 1},
    {"branch-misses", LOOP_RANDOM_CALLS, 0.4, 1.5},

    {"indirect-branch-misses", LOOP_RANDOM_BRANCH, NONE},
    {"indirect-branch-misses", LOOP_RANDOM_CALLS, 0.4, 1.5},

    {"stalls-frontend", LOOP_RANDOM_BRANCH, 0.05, 1},
    {"stalls-frontend", LOOP_MEMORY, 0, 0.15},

    /* Cold stores fill the store queue, which even the narrowest of these events counts. */
    {"stalls-backend", LOOP_COLD_STORES, 0.3, 1.02},
    {"stalls-backend", LOOP_CALLS, 0, 0.8},

    {"stalls-branch", LOOP_STEADY_BRANCH, NONE},
    {"stalls-branch", LOOP_RANDOM_BRANCH, 0.2, 1},

    {"stalls-memory", LOOP_MULTIPLIES, NONE},
    {"stalls-memory", LOOP_MEMORY, 0.3, 1.02},

    {"dtlb-misses", LOOP_LOADS, NONE},
    {"dtlb-misses", LOOP_PAGES, 0.3, 4},

    {NULL, 0, 0, 0}};
/* clang-format on */

bool is_stall(const char *event) {
  return starts_with(event, "stalls-");
}
