/* The sim source: asks the simulator for its counts by client request. */
#include "papi/source.h"
#include "protocol/sim_request.h"

static bool sim_offer(const struct plan *plan, struct planned_event *event) {
  const struct catalogue_event *known = catalogue_find(event->name);
  const struct way *way = catalogue_only_way(event->name, WAY_SIM);
  if (known && !known->needs_hardware)
    return event_refuse(event, "under simulation it would be the simulator's own; count it in a "
                               "run of its own, with -ao");
  if (known && !way && catalogue_nearest(event->name))
    return event_refuse(event, "the simulator does not model what PAPI means by it");
  if (!known || !way)
    return event_refuse(event, "the simulator models caches, the TLB, branches and cycles, not "
                               "this; count it on a machine with hardware counters");
  if (catalogue_sim_models(event->name) & ~plan->simulation.models)
    return event_refuse(event, "the simulator was started without its model; give the flag on the "
                               "command line or in PAPIRTS");
  event_assign(event, SOURCE_SIM, way);
  return true;
}

static void sim_lay_out(struct plan *plan) {
  unsigned first = plan_add_slots(plan, SOURCE_SIM, SIM_COUNTERS);
  for (struct planned_event *event = plan->events; event < plan->events + plan->event_count;
       event++) {
    const struct way *way =
        event->source == SOURCE_SIM ? catalogue_only_way(event->name, WAY_SIM) : NULL;
    for (size_t part = 0; way && part < way_part_count(way); part++)
      event_add_term(event, way, part, first + (unsigned)way->parts[part].code);
  }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the simulator writes to it. */
static inline bool read_counts(long who, uint64_t *slots) {
  return SIM_REQUEST(SIM_REQUEST_READ, who, slots) == 1;
}

static bool sim_read(struct thread_counters *counters, uint64_t *slots) {
  (void)counters;
  return read_counts(SIM_THIS_THREAD, slots);
}

static bool sim_read_other(struct thread_counters *counters, uint64_t *slots) {
  return read_counts(counters->tid, slots);
}

static bool sim_read_process(uint64_t *slots) {
  return read_counts(SIM_WHOLE_PROCESS, slots);
}

const struct source sim_source = {.name = "sim",
                                  .is_simulated = true,
                                  .counts_from_birth = true,
                                  .offer = sim_offer,
                                  .lay_out = sim_lay_out,
                                  .read = sim_read,
                                  .read_other = sim_read_other,
                                  .read_process = sim_read_process};
