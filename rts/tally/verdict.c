/* Judges what each event's counts are worth, and what the reader must be warned of. */
#include "tally/verdict.h"

#include "count/gaps.h"
#include "count/scaling.h"

#include <errno.h>
#include <string.h>

static const char *why_unopened(int error) {
  switch (error) {
  case EMFILE:
    return "papirts takes at most a quarter of ulimit -n, so raise that";
  case NO_SELECTABLE_NUMBERS:
    return "more of PAPI's descriptors would take the numbers that the program needs for select(); "
           "use --papi-source=perf";
  case EAGAIN:
    return "their files in /proc could not be read, as when no descriptor is free";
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
  } else if (losses->unread_at_turn) {
    text_set(reason, REASON_SIZE,
             "a thread could not be read at a pause, resume or reset, so some of its events are on "
             "the wrong side of that; it was stopped, or no descriptor was free");
  }
}

static void explain_missed_threads(const struct ledger *ledger, size_t index,
                                   struct report *report) {
  struct count other = report->phases[PHASE_OTHER].counts[index];
  for (size_t phase = 0; phase < THREAD_PHASES; phase++)
    if (ledger->missed_threads[phase] > 0 &&
        gap_matters(report->phases[phase].counts[index], other))
      TEXT_SET(
          report->events[index].reason,
          "%u thread(s) in the %s phase ended unannounced, or could not be read at the end, so "
          "their last events are in other; a thread that calls papirts_thread_begin is read "
          "as it ends",
          ledger->missed_threads[phase], phase_names[phase]);
}

/* Gives the reason for which an event's counts are too low, if there is one. */
static void explain_gaps(const struct ledger *ledger, size_t index, struct report *report) {
  const struct planned_event *event = &ledger->plan.events[index];
  struct report_event *reported = &report->events[index];
  bool sees_process = ledger->process_sources >> event->source & 1;
  explain_losses(&ledger->losses[event->source], reported->reason);
  if (!reported->reason[0] && !ledger->finished && (!sees_process || ledger->threads_counted > 1))
    TEXT_SET(reported->reason, "the process ended before it could be read, so what each thread did "
                               "after its last phase switch is in no phase");
  if (!reported->reason[0] && sources[event->source]->read_process)
    explain_missed_threads(ledger, index, report);
  if (!reported->reason[0] && ledger->missed_a_name)
    TEXT_SET(reported->reason, "no descriptor was free to read a thread's name, so a collector's "
                               "thread may be counted as a mutator; raise ulimit -n");
  if (reported->reason[0])
    reported->coverage = 0;
  else
    gaps_found(event,
               &(struct stretch){.slots = ledger->sums.whole_run,
                                 .so_far = ledger->sums.whole_run,
                                 .threads = ledger->threads_counted,
                                 .cpu_time = ledger->counted_cpu_time,
                                 .process_time = sees_process ? 0 : ledger->process_cpu_time},
               reported);
}

static void explain_silence(const struct ledger *ledger, const struct planned_event *event,
                            char *reason) {
  const struct plan *plan = &ledger->plan;
  bool any_counted = false, instructions_counted = false;
  for (const struct planned_event *other = plan->events; other < plan->events + plan->event_count;
       other++)
    if (other->on_hardware && scaled_count(other, ledger->sums.all).value > 0) {
      any_counted = true;
      instructions_counted = instructions_counted || strcmp(other->name, "instructions") == 0;
    }
  if (!any_counted) {
    text_set(
        reason, REASON_SIZE,
        "it opened, but stayed at 0, as did every hardware counter; a hypervisor may offer "
        "counters that do not count, so use --papi-source=sim to simulate caches and branches");
    return;
  }
  text_set(reason, REASON_SIZE,
           "it opened, but stayed at 0 while %s; this CPU or hypervisor may not implement it%s",
           instructions_counted ? "instructions retired" : "other counters ran",
           catalogue_only_way(event->name, WAY_SIM) ? ", but --papi-source=sim simulates it" : "");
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
  explain_gaps(ledger, index, report);
  if (reported->reason[0]) {
    reported->status = whole.value > 0 ? STATUS_PARTIAL : STATUS_UNAVAILABLE;
  } else if (!whole.known) {
    TEXT_SET(reported->reason, "it opened, but never got a turn on the counters; count fewer "
                               "events, or stop what else uses them, such as the NMI watchdog");
  } else if (event->on_hardware && whole.value == 0) {
    explain_silence(ledger, event, reported->reason);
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

/* Returns why a count of a region of the whole process cannot be shown, or NULL. */
static const char *region_flaw(const struct ledger *ledger, const struct report *report,
                               size_t number, size_t phase, size_t index) {
  const struct region *region = &ledger->regions[number];
  enum source_id source = ledger->plan.events[index].source;
  struct count count = report->regions[number].phases[phase].counts[index];
  if (!count.known)
    return NULL;
  if (region->unread >> source & 1)
    return "a thread could not be read at its beginning or end; it was stopped, or no descriptor "
           "was free";
  if (region->missed_phases >> phase & 1 && sources[source]->read_process &&
      report->events[index].status != STATUS_PARTIAL &&
      gap_matters(count, report->phases[PHASE_OTHER].counts[index]))
    return "a thread ended in it unannounced; one that calls papirts_thread_begin is read as it "
           "ends";
  return NULL;
}

void verdict_on_regions(const struct ledger *ledger, struct report *report) {
  bool has_warned = false;
  for (size_t number = 0; number < report->region_count; number++)
    for (size_t phase = 0; phase < THREAD_PHASES; phase++)
      for (size_t index = 0; index < report->event_count; index++) {
        const char *flaw = region_flaw(ledger, report, number, phase, index);
        if (!flaw)
          continue;
        report->regions[number].phases[phase].counts[index] = (struct count){0};
        if (!has_warned)
          report_warn(report, "region \"%s\" lacks counts: %s", ledger->regions[number].name, flaw);
        has_warned = true;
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
  if (claims_all && time_falls_short(ledger->counted_cpu_time, ledger->process_cpu_time, 1))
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
