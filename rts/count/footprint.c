/* Multiplies our calls by their costs. */
#include "count/footprint.h"

#include "count/scaling.h"

#include <sys/param.h>

static double as_rehearsed(const struct planned_event *event, const struct own_cost *cost) {
  return cost->calls > 0 ? (double)scaled_count(event, cost->slots).value / cost->calls : 0;
}

/* How much dearer a read has been in the run than in the rehearsal. */
static double drift(const struct plan *plan, const struct planned_event *event,
                    const struct own_costs *costs) {
  enum { ENOUGH_PROBES = 4 };
  uint64_t probes = costs->probes, slots[MAX_SLOTS];
  if (probes < ENOUGH_PROBES)
    return 0;
  for (unsigned slot = 0; slot < plan->slot_count; slot++)
    slots[slot] = costs->probed[slot];
  struct count probed = scaled_count(event, slots);
  return probed.known
             ? (double)probed.value / (double)probes - as_rehearsed(event, &costs->bare_read)
             : 0;
}

struct footprint footprint_in(const struct plan *plan, const struct planned_event *event,
                              const struct own_costs *costs, const uint64_t *slots,
                              enum report_phase phase) {
  const struct own_cost *const cost_of[OWN_SLOTS] = {
      [OWN_SWITCHES] = phase == PHASE_GC ? &costs->switch_in_pauses : &costs->switch_outside_pauses,
      [OWN_READINGS] = &costs->reading,
      [OWN_READINGS_OF_OTHERS] = &costs->reading_of_other};
  struct footprint footprint = {.count = scaled_count(event, slots).value};
  double own = 0, dearer = drift(plan, event, costs);
  for (unsigned call = 0; plan->first_own_slot > 0 && call < OWN_SLOTS; call++) {
    uint64_t calls = slots[plan->first_own_slot + call];
    own += (double)calls * MAX(as_rehearsed(event, cost_of[call]) + dearer, 0);
    footprint.calls += calls;
  }
  footprint.own = own < (double)footprint.count ? (uint64_t)own : footprint.count;
  return footprint;
}

double footprint_of_a_switch(const struct plan *plan, const struct planned_event *event,
                             const struct own_costs *costs) {
  double both = as_rehearsed(event, &costs->switch_outside_pauses) +
                as_rehearsed(event, &costs->switch_in_pauses);
  return MAX(both / 2 + drift(plan, event, costs), 0);
}
