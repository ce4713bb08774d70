/* From a row of slots to an event's count. */
#ifndef PAPIRTS_SCALING_H
#define PAPIRTS_SCALING_H

#include "papi/plan.h"
#include "report/report.h"

/* Scaled if the event was on the counters for only part of the time. */
struct count scaled_count(const struct planned_event *event, const uint64_t *slots);

/* In nanoseconds; 0 for a source that does not tell. */
uint64_t time_enabled(const struct planned_event *event, const uint64_t *slots);

/* Marks as missing a core type each event that never got a turn on a type that the program used.
 * `slots` are those of the whole run. */
void mark_starved_events(struct plan *plan, const uint64_t *slots);

#endif
