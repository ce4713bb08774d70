/* Adds up an event's terms, and scales them by its times. */
#include "count/scaling.h"

#include <sys/param.h>

uint64_t time_enabled(const struct planned_event *event, const uint64_t *slots) {
  return event->clock_count > 0 ? slots[event->clocks[0]] : 0;
}

/* Groups for different core types are read one after the other, so their times differ a little. */
#define HYBRID_FULL_COVERAGE 0.99

/* An estimate from less of a phase than this says too little to be shown. */
#define LEAST_COVERAGE 0.05

struct count scaled_count(const struct planned_event *event, const uint64_t *slots) {
  uint64_t sum = 0, running = 0, enabled = time_enabled(event, slots);
  if (event->source == SOURCE_NONE)
    return (struct count){0};
  for (size_t i = 0; i < event->term_count; i++) {
    uint64_t term = slots[event->terms[i].slot];
    if ((int64_t)term < 0) /* no counter runs backwards, so the readings do not belong together */
      return (struct count){0};
    sum += event->terms[i].negative ? -term : term;
  }
  if ((int64_t)sum < 0) /* a difference of two counters can come out just below zero */
    sum = 0;
  for (size_t i = 0; i < event->clock_count; i++)
    running += slots[event->clocks[i] + 1];

  double coverage = enabled > 0 ? (double)running / (double)enabled : 1;
  if (running >= enabled || (event->clock_count > 1 && coverage >= HYBRID_FULL_COVERAGE))
    return (struct count){true, sum, 1};
  if (running == 0)
    return (struct count){0};
  /* What ran on another core type is not like what was counted, so it is not estimated. */
  if (event->misses_a_core_type)
    return (struct count){true, sum, coverage};
  if (coverage < LEAST_COVERAGE)
    return (struct count){0};
  unsigned __int128 scaled = (unsigned __int128)sum * enabled / running;
  return (struct count){true, scaled > INT64_MAX ? INT64_MAX : (uint64_t)scaled, coverage};
}

/* At least this long was spent on a core type: as long as any of its groups ran, and all the time
 * in which no group of another type did. */
static uint64_t least_time_on(const struct plan *plan, unsigned core, uint64_t enabled,
                              const uint64_t *slots) {
  bool seen[MAX_SLOTS] = {false};
  uint64_t longest = 0, elsewhere = 0;
  for (const struct planned_event *event = plan->events; event < plan->events + plan->event_count;
       event++)
    for (size_t i = 0; event->on_hardware && i < event->clock_count; i++) {
      uint64_t running = slots[event->clocks[i] + 1];
      if (event->clock_cores[i] == core)
        longest = MAX(longest, running);
      else if (!seen[event->clocks[i]])
        elsewhere += running;
      seen[event->clocks[i]] = true;
    }
  return MAX(longest, enabled - MIN(enabled, elsewhere));
}

void mark_if_starved(const struct plan *plan, struct planned_event *event, const uint64_t *slots) {
  uint64_t enabled = time_enabled(event, slots);
  for (size_t i = 0; event->clock_count > 1 && i < event->clock_count; i++)
    if (slots[event->clocks[i] + 1] == 0 &&
        (double)least_time_on(plan, event->clock_cores[i], enabled, slots) >
            (1 - HYBRID_FULL_COVERAGE) * (double)enabled)
      event->misses_a_core_type = true;
}

struct count count_beyond(const struct planned_event *event, const uint64_t *process,
                          const uint64_t *threads) {
  uint64_t all = scaled_count(event, process).value, seen = scaled_count(event, threads).value;
  return (struct count){true, all > seen ? all - seen : 0, 1};
}
