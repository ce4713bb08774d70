/* From a row of slots to an event's count. */
#ifndef PAPIRTS_SCALING_H
#define PAPIRTS_SCALING_H

#include "count/count.h"
#include "papi/plan.h"

/* Scaled if the event was on the counters for only part of the time. */
struct count scaled_count(const struct planned_event *event, const uint64_t *slots);

/* What a reading of the whole process has beyond the threads' own. */
struct count count_beyond(const struct planned_event *event, const uint64_t *process,
                          const uint64_t *threads);

/* In nanoseconds; 0 for a source that does not tell. */
uint64_t time_enabled(const struct planned_event *event, const uint64_t *slots);

/* Marks as missing a core type an event that never got a turn on a type that the program used.
 * `slots` are those of the whole run so far. */
void mark_if_starved(const struct plan *plan, struct planned_event *event, const uint64_t *slots);

#endif
