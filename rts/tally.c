/* Adds up the threads' accounts, scales them, and judges what each event's counts are worth. */
#include "tally.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

/* Below these, counts are called partial. Starting and ending threads is time that no counter can
 * see, and a phase of a few microseconds may miss its turn on the counters. */
#define ENOUGH_COVERAGE 0.99
#define ENOUGH_TIME_ENABLED 0.9 /* opening counters takes time in which they are not yet on */
enum { NEGLIGIBLE_NANOSECONDS = 1000000 };

/* Groups for different core types are read one after the other, so their times differ a little. */
#define HYBRID_FULL_COVERAGE 0.99

/* An estimate from less of a phase than this says too little to be shown. */
#define LEAST_COVERAGE 0.05

static uint64_t time_enabled(const struct planned_event *event, const uint64_t *slots) {
  return event->clock_count > 0 ? slots[event->clocks[0]] : 0;
}

struct count tally_count(const struct planned_event *event, const uint64_t *slots) {
  uint64_t sum = 0, running = 0, enabled = time_enabled(event, slots);
  if (event->source == SOURCE_NONE)
    return (struct count){0};
  for (size_t i = 0; i < event->term_count; i++)
    sum += event->terms[i].negative ? -slots[event->terms[i].slot] : slots[event->terms[i].slot];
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

static void add_row(uint64_t *to, const uint64_t *from, unsigned count) {
  for (unsigned slot = 0; slot < count; slot++)
    to[slot] += from[slot];
}

static struct report_account *account_in_report(struct report *report, unsigned account) {
  return account < FIRST_KIND_ACCOUNT ? &report->phases[account]
                                      : &report->kinds[account - FIRST_KIND_ACCOUNT];
}

static void add_threads(struct ledger *ledger, struct sums *sums, struct report *report) {
  unsigned slot_count = ledger->plan.slot_count;
  for (struct thread_record *record = ledger->records;
       record < ledger->records + ledger->record_count; record++) {
    for (unsigned account = 0; account < ACCOUNTS; account++) {
      add_row(sums->slots[account], ledger_account(ledger, record, account), slot_count);
      account_in_report(report, account)->entries += record->entries[account];
      account_in_report(report, account)->switches += record->switches[account];
    }
    report->bytes_allocated += record->bytes_allocated;
    for (size_t kind = 0; kind < MAX_KINDS; kind++)
      report->kinds[kind].bytes_copied += record->bytes_copied[kind];
  }
  for (unsigned slot = 0; slot < slot_count; slot++)
    sums->slots[PAPIRTS_PHASE_GC][slot] += ledger->pending[slot];
  for (unsigned account = 0; account < ACCOUNTS; account++)
    add_row(sums->all, sums->slots[account], slot_count);
}

/* Makes gc the sum of its kinds and of the work without a kind. If there was only one kind of
 * collection, that work belongs to it. */
static void add_kinds(struct sums *sums, struct report *report, unsigned slot_count) {
  struct report_account *gc = &report->phases[PHASE_GC];
  size_t kinds_seen = 0, last_seen = 0;
  for (size_t kind = 0; kind < MAX_KINDS; kind++) {
    add_row(sums->slots[PHASE_GC], sums->slots[FIRST_KIND_ACCOUNT + kind], slot_count);
    gc->entries += report->kinds[kind].entries;
    gc->switches += report->kinds[kind].switches;
    gc->bytes_copied += report->kinds[kind].bytes_copied;
    if (report->kinds[kind].entries > 0) {
      kinds_seen++;
      last_seen = kind;
    }
  }
  if (kinds_seen == 1)
    memcpy(sums->slots[FIRST_KIND_ACCOUNT + last_seen], sums->slots[PHASE_GC], sizeof sums->all);
}

static struct count count_other(const struct ledger *ledger, const struct planned_event *event,
                                const struct sums *sums) {
  if (event->source == SOURCE_NONE || !(ledger->process_sources >> event->source & 1))
    return (struct count){0};
  uint64_t process = tally_count(event, ledger->process).value;
  uint64_t seen = tally_count(event, sums->all).value;
  return (struct count){true, process > seen ? process - seen : 0, 1};
}

static void explain_losses(const struct losses *losses, char *reason) {
  if (losses->unreadable > 0) {
    text_set(reason, REASON_SIZE,
             "the counters of %u thread(s) were lost during the run: the program closed their "
             "descriptors, or another user of the counters took them",
             losses->unreadable);
  } else if (losses->unopened > 0) {
    int error = losses->open_error;
    text_set(reason, REASON_SIZE, "no counters could be opened for %u thread(s): %s",
             losses->unopened,
             error == EMFILE   ? "papirts takes at most a quarter of ulimit -n, so raise that"
             : error == ENOSPC ? "there were more than 1024 at once"
                               : strerror(error));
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
      return tally_count(event, slots).value > MUCH;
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
  } else if (event->clock_count > 0 && falls_short(enabled, seen, ENOUGH_TIME_ENABLED)) {
    reported->coverage *= (double)enabled / (double)seen;
    TEXT_SET(reported->reason, "its counter was off for part of the run; the program may have "
                               "called prctl(PR_TASK_PERF_EVENTS_DISABLE)");
  }
}

static void judge(const struct ledger *ledger, const struct planned_event *event,
                  const struct sums *sums, const struct report *report, size_t index,
                  struct report_event *reported) {
  struct count whole = tally_count(event, sums->all);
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

static void describe(const struct planned_event *event, struct report_event *reported) {
  const struct catalogue_event *known = catalogue_find(event->name);
  reported->name = event->name;
  if (event->source == SOURCE_NONE)
    return;
  reported->source = sources[event->source]->name;
  reported->native = event->native;
  reported->caveat = event->caveat[0] ? event->caveat : NULL;
  reported->unit = event->unit;
  reported->domain = event_includes_kernel(event) ? "user+kernel" : "user";
  reported->per = known ? known->per : NULL;
  reported->rate_name = known ? known->rate_name : NULL;
}

/* What was not counted is not 0: where counts are missing, a zero says nothing. */
static void withhold(struct count *count, enum event_status status) {
  if (status == STATUS_UNAVAILABLE || (status == STATUS_PARTIAL && count->value == 0))
    *count = (struct count){0};
}

static void estimate_footprint(const struct ledger *ledger, size_t index, struct report *report) {
  const struct planned_event *event = &ledger->plan.events[index];
  double costs[2];
  for (int in_pause = 0; in_pause < 2; in_pause++)
    costs[in_pause] = (double)tally_count(event, ledger->switch_costs[in_pause]).value /
                      (FOOTPRINT_SWITCHES + in_pause);
  report->events[index].switch_cost = (costs[0] + costs[1]) / 2;
  for (unsigned number = 0; number < ACCOUNTS; number++) {
    struct report_account *account = account_in_report(report, number);
    double cost = costs[number == PAPIRTS_PHASE_GC || number >= FIRST_KIND_ACCOUNT];
    account->footprint[index] =
        MIN((uint64_t)(cost * (double)account->switches), account->counts[index].value);
    report->total.footprint[index] += number < FIRST_KIND_ACCOUNT ? account->footprint[index] : 0;
  }
}

static void tally_event(const struct ledger *ledger, const struct sums *sums, size_t index,
                        struct report *report) {
  const struct planned_event *event = &ledger->plan.events[index];
  struct report_event *reported = &report->events[index];
  for (unsigned account = 0; account < ACCOUNTS; account++)
    account_in_report(report, account)->counts[index] = tally_count(event, sums->slots[account]);
  report->phases[PHASE_OTHER].counts[index] = count_other(ledger, event, sums);
  describe(event, reported);
  judge(ledger, event, sums, report, index, reported);

  struct count *total = &report->total.counts[index];
  *total = (struct count){true, 0, tally_count(event, sums->all).coverage};
  for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
    withhold(&report->phases[phase].counts[index], reported->status);
    total->value += report->phases[phase].counts[index].value;
  }
  for (size_t kind = 0; kind < MAX_KINDS; kind++)
    withhold(&report->kinds[kind].counts[index], reported->status);
  withhold(total, reported->status);
  estimate_footprint(ledger, index, report);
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

static void add_warnings(const struct ledger *ledger, struct report *report) {
  warn_about_counters(ledger, report);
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

void tally(struct ledger *ledger, struct report *report) {
  struct sums *sums = memset(&ledger->sums, 0, sizeof *sums);
  add_threads(ledger, sums, report);
  add_kinds(sums, report, ledger->plan.slot_count);
  report->event_count = ledger->plan.event_count;
  for (size_t i = 0; i < report->event_count; i++)
    tally_event(ledger, sums, i, report);
  report->threads = ledger->threads_counted;
  report->simulated = ledger->plan.simulated;
  memcpy(report->simulated_caches, ledger->plan.simulation.caches, sizeof report->simulated_caches);
  add_warnings(ledger, report);
}
