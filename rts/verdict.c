/* Judges what each event's counts are worth, and what the reader must be warned of. */
#include "verdict.h"

#include "scaling.h"

#include <errno.h>
#include <string.h>

/* Below these, counts are called partial. Starting and ending threads is time that no counter can
 * see, and a phase of a few microseconds may miss its turn on the counters. */
#define ENOUGH_COVERAGE 0.99
#define ENOUGH_TIME_ENABLED 0.9 /* opening counters takes time in which they are not yet on */
enum { NEGLIGIBLE_NANOSECONDS = 1000000 };

static const char *why_unopened(int error) {
  switch (error) {
  case EMFILE:
    return "papirts takes at most a quarter of ulimit -n, so raise that";
  case NO_SELECTABLE_NUMBERS:
    return "more of PAPI's descriptors would take the numbers that the program needs for select(); "
           "use --papi-source=perf";
  case ENOSPC:
    return "there were more than 1024 at once; use --papi-source=perf";
  default:
    return strerror(error);
  }
}

static void explain_losses(const struct losses *losses, char *reason) {
  if (losses->unreadable > 0) {
    text_set(reason, REASON_SIZE,
             "the counters of %u thread(s) were lost during the run: the program closed their "
             "descriptors, or another user of the counters took them",
             losses->unreadable);
  } else if (losses->unopened > 0) {
    text_set(reason, REASON_SIZE, "no counters could be opened for %u thread(s): %s",
             losses->unopened, why_unopened(losses->open_error));
  }
}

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

static bool falls_short(uint64_t time, uint64_t of, double enough) {
  return of > time + NEGLIGIBLE_NANOSECONDS && (double)time < enough * (double)of;
}

/* Gives the reason for which an event's counts are too low, if there is one. */
static void explain_gaps(const struct ledger *ledger, const struct planned_event *event,
                         struct report_event *reported) {
  uint64_t seen = ledger->counted_cpu_time, all = ledger->process_cpu_time;
  uint64_t enabled = time_enabled(event, ledger->sums.all);
  bool sees_process = ledger->process_sources >> event->source & 1;
  explain_losses(&ledger->losses[event->source], reported->reason);
  if (reported->reason[0]) {
    reported->coverage = 0;
  } else if (!ledger->finished && (!sees_process || ledger->threads_counted > 1)) {
    TEXT_SET(reported->reason, "the process ended before it could be read, so what each thread did "
                               "after its last phase switch is in no phase");
    reported->coverage = 0;
  } else if (event->first_thread_only) {
    if (ledger->threads_counted > 1) {
      TEXT_SET(reported->reason, "its PAPI component does not tell threads apart, so it follows "
                                 "the phases of the first thread only");
      reported->coverage = 0;
    }
  } else if (event->misses_a_core_type && (reported->coverage < 1 || event->clock_count == 0)) {
    TEXT_SET(reported->reason, "it is counted on one core type of this hybrid CPU only; pin the "
                               "program to those cores with taskset");
    reported->coverage = event->clock_count > 0 ? reported->coverage : 0;
  } else if (has_silent_term(event, ledger->sums.all)) {
    TEXT_SET(reported->reason, "one of the counters that it adds up stayed at 0; this CPU or "
                               "hypervisor may not implement that one");
    reported->coverage = 0;
  } else if (!sees_process && falls_short(seen, all, ENOUGH_COVERAGE)) {
    reported->coverage *= (double)seen / (double)all;
    TEXT_SET(reported->reason,
             "%.1f%% of the CPU time was on threads that papirts did not see, or in starting and "
             "ending threads",
             100 - 100 * (double)seen / (double)all);
  } else if (event->clock_count > 0 && !ledger->has_exclusions &&
             falls_short(enabled, seen, ENOUGH_TIME_ENABLED)) {
    reported->coverage *= (double)enabled / (double)seen;
    TEXT_SET(reported->reason, "its counter was off for part of the run; the program may have "
                               "called prctl(PR_TASK_PERF_EVENTS_DISABLE)");
  }
}

void verdict_on_event(const struct ledger *ledger, size_t index, struct report *report) {
  const struct planned_event *event = &ledger->plan.events[index];
  const struct sums *sums = &ledger->sums;
  struct report_event *reported = &report->events[index];
  struct count whole = scaled_count(event, sums->all);
  uint64_t time_missed = 0;
  for (size_t phase = 0; phase < PHASE_OTHER; phase++)
    if (!report->phases[phase].counts[index].known)
      time_missed += time_enabled(event, sums->slots[phase]);

  reported->status = STATUS_UNAVAILABLE;
  reported->coverage = whole.coverage;
  if (event->source == SOURCE_NONE) {
    TEXT_SET(reported->reason, "%s", event->reason);
    return;
  }
  explain_gaps(ledger, event, reported);
  if (reported->reason[0]) {
    reported->status = whole.value > 0 ? STATUS_PARTIAL : STATUS_UNAVAILABLE;
  } else if (!whole.known) {
    TEXT_SET(reported->reason, "it opened, but never got a turn on the counters; count fewer "
                               "events, or stop what else uses them, such as the NMI watchdog");
  } else if (event->on_hardware && whole.value == 0) {
    TEXT_SET(reported->reason, "it opened, but stayed at 0 while instructions retired; this CPU or "
                               "hypervisor may not implement it");
  } else if ((double)time_missed > (1 - ENOUGH_COVERAGE) * (double)time_enabled(event, sums->all)) {
    reported->status = STATUS_PARTIAL;
    TEXT_SET(reported->reason,
             "it was multiplexed, and never got a turn, or too short a one, in some phases; count "
             "fewer events at a time");
  } else if (whole.coverage < 1) {
    reported->status = STATUS_SCALED;
    TEXT_SET(reported->reason, "it shared the counters, so each phase is estimated from the part "
                               "that was counted");
  } else {
    reported->status = event->source == SOURCE_SIM ? STATUS_SIMULATED : STATUS_EXACT;
  }
}

static void warn_about_counters(const struct ledger *ledger, struct report *report) {
  bool claims_all = false, lacks_kernel = false;
  for (size_t i = 0; i < report->event_count; i++) {
    const struct planned_event *event = &ledger->plan.events[i];
    if (event->source != SOURCE_PAPI && event->source != SOURCE_PERF)
      continue;
    claims_all = claims_all || report->events[i].status <= STATUS_SCALED;
    lacks_kernel = lacks_kernel || !event_includes_kernel(event);
  }
  if (claims_all && falls_short(ledger->counted_cpu_time, ledger->process_cpu_time, 1))
    report_warn(report,
                "the counters did not see %.1f ms of CPU time, spent on unannounced threads or in "
                "starting and ending threads",
                (double)(ledger->process_cpu_time - ledger->counted_cpu_time) / 1e6);
  if (ledger->plan.count_kernel && (lacks_kernel || ledger->plan.simulated))
    report_warn(report, "the kernel's work is not included, though it was asked for; that needs "
                        "hardware counters, and kernel.perf_event_paranoid at most 1");
}

void verdict_on_run(const struct ledger *ledger, struct report *report) {
  warn_about_counters(ledger, report);
  if (ledger->has_exclusions)
    report_warn(report, "the program paused or reset the counts, so they cover part of the run");
  if (ledger->region_faults > 0)
    report_warn(report, "%s; in all, %u region call(s) were at fault", ledger->first_region_fault,
                ledger->region_faults);
  if (ledger->unmatched_calls > 0)
    report_warn(report, "%u end(s) of a collection had no beginning, and were ignored",
                ledger->unmatched_calls);
  if (ledger->collections_open > 0)
    report_warn(report, "a collection had not ended: its events are in gc, but it is not in the "
                        "number of collections");
  if (ledger->threads_refused > 0)
    report_warn(report, "more than %d threads were alive at once; the rest were not counted",
                MAX_THREADS);
}
