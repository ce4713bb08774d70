/* The names of statuses and phases, as reports spell them. */
#include "count/count.h"

const char *const status_names[STATUS_COUNT] = {"exact", "scaled", "partial", "simulated",
                                                "unavailable"};
const char *const phase_names[PHASE_COUNT] = {"init",          "mutator", "sync", "gc",
                                              "concurrent-gc", "exit",    "other"};
