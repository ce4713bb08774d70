/* The sampled event is counted too, and is sampled the way it is counted: simulated, or by the
 * kernel. */
#include "papi/sample_planning.h"

#include "papi/diagnosis.h"
#include "papi/perf_groups.h"

#include <inttypes.h>
#include <string.h>

/* The first row that matches the end of an event's name. The defaults are primes, which keep in
 * step with no loop. The minimums guard against a machine that does nothing but take samples; the
 * kernel's timer also has that of the CPU time. */
static const struct periods {
  const char *ending;
  uint64_t least, measured, simulated;
} periods[] = {{"cpu-time-ns", 10000, 5300003, 0},
               {"cycles", 10000, 4000037, 100003},
               {"instructions", 10000, 8000009, 100003},
               {"first-touches", 1, 101, 11},
               {"-faults", 1, 101, 0},
               {"-switches", 1, 11, 0},
               {"-migrations", 1, 1, 0},
               {"-misses", 1000, 200003, 1009},
               {"l2-hits", 1000, 200003, 1009},
               {"l2-accesses", 1000, 200003, 1009},
               {"llc-accesses", 1000, 200003, 1009},
               {"", 1000, 4000037, 100003}};

static const struct periods *periods_for(const char *name) {
  const char *nearest = catalogue_nearest(name);
  name = nearest ? nearest : name;
  const struct periods *row = periods;
  while (strlen(row->ending) > strlen(name) ||
         strcmp(name + strlen(name) - strlen(row->ending), row->ending) != 0)
    row++;
  return row;
}

static bool plan_simulated(const struct plan *plan, const struct planned_event *event,
                           struct sample_request *request) {
  const struct catalogue_event *known = catalogue_find(event->name);
  if (known && !known->needs_hardware)
    return FAIL(request->problem, "the other flags make this a simulated run; leave them out, or "
                                  "sample a simulated event, as with --papi-sample=l1d-misses");
  if (event->source == SOURCE_NONE)
    return FAIL(request->problem, "%s", event->reason);
  if (request->has_domain && request->in_kernel)
    return FAIL(request->problem, "the simulator does not see the kernel; give KERNEL as 0");
  request->in_kernel = false;
  for (size_t i = 0; i < event->term_count; i++) {
    unsigned counter = event->terms[i].slot - plan->ranges[SOURCE_SIM].first;
    if (event->terms[i].negative)
      request->subtracted |= 1U << counter;
    else
      request->added |= 1U << counter;
  }
  request->way = SAMPLE_SIMULATED;
  return true;
}

static bool plan_measured(const struct plan *plan, const struct planned_event *event,
                          struct sample_request *request) {
  uint64_t code = 0;
  if (event->source == SOURCE_NONE)
    return FAIL(request->problem, "%s", event->reason);
  if (!diagnose()->perf_works)
    return FAIL(request->problem, "%s; %s", diagnose()->cause, diagnose()->remedy);
  if (request->in_kernel && !diagnose()->kernel_allowed)
    return FAIL(request->problem, "kernel.perf_event_paranoid hides the kernel; give KERNEL as 0, "
                                  "or have an administrator set that to 1");
  if (catalogue_find(event->name) ||
      (event->source == SOURCE_PERF && raw_code_parse(event->name, &code)))
    return perf_sampled_codes(plan, event, request);
  request->way = SAMPLE_NATIVE_NAME;
  return true;
}

bool sample_plan(struct plan *plan, char *error) {
  struct sample_request *request = &plan->sample;
  const struct planned_event *event = plan_find_event(plan, request->event);
  if (!event)
    return !request->event[0] ||
           FAIL(error, "at most %d events can be counted in one run, with the sampled one",
                MAX_EVENTS);
  const struct periods *row = periods_for(event->name);
  if (!plan->simulated && request->period > 0 && request->period < row->least)
    return FAIL(error,
                "--papi-sample=%s:%" PRIu64 ": the shortest period is %" PRIu64
                "; with less, the machine would do little but take samples",
                event->name, request->period, row->least);
  if (request->period == 0)
    request->period = plan->simulated ? row->simulated : row->measured;
  if (!request->has_domain)
    request->in_kernel = plan->count_kernel && diagnose()->kernel_allowed;
  (plan->simulated ? plan_simulated : plan_measured)(plan, event, request);
  return true;
}
