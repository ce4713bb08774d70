/* The footprint: the part of a measured count that is papirts's own work. It is estimated as the
 * number of our calls in an account, times what one cost in a rehearsal at the start. */
#ifndef PAPIRTS_FOOTPRINT_H
#define PAPIRTS_FOOTPRINT_H

#include "count/count.h"
#include "papi/plan.h"

#include <stdatomic.h>

/* What that many `calls` added to an account. */
struct own_cost {
  unsigned calls;
  uint64_t slots[MAX_SLOTS];
};

/* All 0 under simulation, which does not count our work. */
struct own_costs {
  struct own_cost switch_outside_pauses, switch_in_pauses, reading, reading_of_other;

  /* A machine's speed changes after the rehearsal, by a factor of two on a shared one. So the part
   * that all calls share, a bare read, is probed again and again while the program runs. */
  struct own_cost bare_read;
  _Atomic uint64_t probes, probed[MAX_SLOTS];
};

struct footprint {
  uint64_t own, count; /* `own` is a part of `count` */
  uint64_t calls;
};

/* In a row of slots of that phase. */
struct footprint footprint_in(const struct plan *plan, const struct planned_event *event,
                              const struct own_costs *costs, const uint64_t *slots,
                              enum report_phase phase);

/* What one phase switch adds to an event. */
double footprint_of_a_switch(const struct plan *plan, const struct planned_event *event,
                             const struct own_costs *costs);

#endif
