/* Looks for gaps in an event's slots and times, and says what caused them. */
#include "count/gaps.h"

#include "count/scaling.h"

#define ENOUGH_TIME_ENABLED 0.9 /* opening counters takes time in which they are not yet on */
enum { NEGLIGIBLE_NANOSECONDS = 1000000 };

/* Whether one counter of a sum stayed at 0, though it ran and the others counted much. */
static bool has_silent_term(const struct planned_event *event, const uint64_t *slots) {
  enum { MUCH = 500 };
  for (size_t i = 0; event->on_hardware && i < event->term_count; i++) {
    uint64_t running = UINT64_MAX;
    for (size_t core = 0; core < event->clock_count && event->clocks[core] < event->terms[i].slot;
         core++)
      running = slots[event->clocks[core] + 1];
    if (slots[event->terms[i].slot] == 0 && running > NEGLIGIBLE_NANOSECONDS)
      return scaled_count(event, slots).value > MUCH;
  }
  return false;
}

bool time_falls_short(uint64_t time, uint64_t of, double enough) {
  return of > time + NEGLIGIBLE_NANOSECONDS && (double)time < enough * (double)of;
}

/* A counter that is on has been enabled for some time whenever its thread has run at all. */
static bool was_off(uint64_t enabled, uint64_t cpu_time) {
  return (enabled == 0 && cpu_time > 0) || time_falls_short(enabled, cpu_time, ENOUGH_TIME_ENABLED);
}

bool gaps_found(const struct planned_event *event, const struct stretch *stretch,
                struct report_event *judged) {
  uint64_t seen = stretch->cpu_time, all = stretch->process_time;
  uint64_t enabled = time_enabled(event, stretch->slots);
  if (event->first_thread_only) {
    if (stretch->threads <= 1)
      return false;
    TEXT_SET(judged->reason, "its PAPI component does not tell threads apart, so it follows "
                             "the phases of the first thread only");
    judged->coverage = 0;
  } else if (event->misses_a_core_type && (judged->coverage < 1 || event->clock_count == 0)) {
    TEXT_SET(judged->reason, "it is counted on one core type of this hybrid CPU only; pin the "
                             "program to those cores with taskset");
    judged->coverage = event->clock_count > 0 ? judged->coverage : 0;
  } else if (has_silent_term(event, stretch->so_far)) {
    TEXT_SET(judged->reason, "one of the counters that it adds up stayed at 0; this CPU or "
                             "hypervisor may not implement that one");
    judged->coverage = 0;
  } else if (time_falls_short(seen, all, ENOUGH_COVERAGE)) {
    judged->coverage *= (double)seen / (double)all;
    TEXT_SET(judged->reason,
             "%.1f%% of the CPU time was on threads that papirts did not see, or in starting and "
             "ending threads",
             100 - 100 * (double)seen / (double)all);
  } else if (event->clock_count > 0 && was_off(enabled, seen)) {
    judged->coverage *= (double)enabled / (double)seen;
    TEXT_SET(judged->reason, "its counter was off for part of the run; the program may have "
                             "called prctl(PR_TASK_PERF_EVENTS_DISABLE)");
  } else {
    return false;
  }
  return true;
}

bool gap_matters(struct count counted, struct count other) {
  return !other.known || (double)other.value > (1 - ENOUGH_COVERAGE) * (double)counted.value;
}
