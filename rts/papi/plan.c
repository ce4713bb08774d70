/* What the sources write into the plan. */
#include "papi/plan.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void event_assign(struct planned_event *event, enum source_id source, const struct way *way) {
  const struct catalogue_event *known = catalogue_find(event->name);
  event->source = source;
  event->reason[0] = event->native[0] = '\0';
  event->on_hardware = way->kind <= WAY_CACHE;
  event->in_kernel = event->misses_a_core_type = event->first_thread_only = false;
  for (size_t i = 0; i < way_part_count(way); i++) {
    const char *sign = way->traits & DIFFERENCE ? " - " : " + ";
    TEXT_APPEND(event->native, "%s%s", i ? sign : "", way->parts[i].name);
  }
  TEXT_SET(event->caveat, "%s", way->caveat ? way->caveat : "");
  const char *unit = known && known->unit ? known->unit : "events";
  TEXT_SET(event->unit, "%s", way->traits & COUNTS_SLOTS ? "slots" : unit);
}

bool event_refuse(struct planned_event *event, const char *format, ...) {
  event->source = SOURCE_NONE;
  event->term_count = event->clock_count = 0;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(event->reason, sizeof event->reason, format, arguments);
  va_end(arguments);
  const char *nearest = catalogue_nearest(event->name);
  if (nearest)
    TEXT_APPEND(event->reason, "; the nearest event that papirts defines is %s", nearest);
  return false;
}

void event_add_term(struct planned_event *event, const struct way *way, size_t part,
                    unsigned slot) {
  event->terms[event->term_count++] = (struct term){slot, part > 0 && way->traits & DIFFERENCE};
}

const struct planned_event *plan_find_event(const struct plan *plan, const char *name) {
  for (size_t i = 0; i < plan->event_count; i++)
    if (strcmp(plan->events[i].name, name) == 0)
      return &plan->events[i];
  return NULL;
}

unsigned plan_add_slots(struct plan *plan, enum source_id source, unsigned count) {
  struct slot_range *range = &plan->ranges[source];
  if (range->count == 0)
    range->first = plan->slot_count;
  range->count += count;
  plan->slot_count += count;
  return plan->slot_count - count;
}

/* The kernel's software clocks run in both domains, whichever was asked for. */
bool event_includes_kernel(const struct planned_event *event) {
  return event->in_kernel || strcasestr(event->native, "TASK-CLOCK") ||
         strcasestr(event->native, "CPU-CLOCK") || strcasestr(event->native, "_SW_TASK_CLOCK") ||
         strcasestr(event->native, "_SW_CPU_CLOCK");
}
