/* Adds up the threads' accounts and the regions into the counts of a report. */
#include "tally/tally.h"

#include "count/scaling.h"
#include "ledger/regions.h"
#include "tally/verdict.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void add_row(uint64_t *to, const uint64_t *from, unsigned count) {
  for (unsigned slot = 0; slot < count; slot++)
    to[slot] += from[slot];
}

static struct report_account *account_in_report(struct report *report, unsigned account) {
  return account < FIRST_KIND_ACCOUNT ? &report->phases[account]
                                      : &report->kinds[account - FIRST_KIND_ACCOUNT];
}

/* All threads' accounts, less what was paused or reset away. */
static void add_threads(struct ledger *ledger, struct sums *sums, struct report *report) {
  unsigned slot_count = ledger->plan.slot_count;
  struct accounts *all = &sums->accounts;
  for (size_t i = 0; i < ledger->record_count && !ledger->paused; i++)
    accounts_add(all, &ledger->records[i].accounts, 1, slot_count);
  for (unsigned slot = 0; slot < slot_count; slot++) {
    all->cells[PAPIRTS_PHASE_GC * slot_count + slot] += ledger->paused ? 0 : ledger->pending[slot];
    sums->process[slot] =
        (ledger->paused ? 0 : ledger->process[slot]) - ledger->excluded_process[slot];
  }
  accounts_add(all, &ledger->excluded, -1, slot_count);

  for (unsigned account = 0; account < ACCOUNTS; account++) {
    add_row(sums->slots[account], &all->cells[(size_t)account * slot_count], slot_count);
    add_row(sums->all, sums->slots[account], slot_count);
    account_in_report(report, account)->entries = all->entries[account];
    account_in_report(report, account)->switches = all->switches[account];
  }
  report->bytes_allocated = all->bytes_allocated;
  for (size_t kind = 0; kind < MAX_KINDS; kind++)
    report->kinds[kind].bytes_copied = all->bytes_copied[kind];
}

static void add_whole_run(struct ledger *ledger, struct sums *sums) {
  unsigned slot_count = ledger->plan.slot_count;
  for (unsigned slot = 0; slot < slot_count; slot++)
    sums->whole_run[slot] = ledger->pending[slot];
  for (size_t i = 0; i < ledger->record_count; i++)
    for (unsigned account = 0; account < ACCOUNTS; account++)
      add_row(sums->whole_run, ledger_account(ledger, &ledger->records[i], account), slot_count);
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

static void set_pauses(struct report_account *account, const struct histogram *histogram) {
  static const unsigned percents[PAUSE_FIGURES] = {50, 99, 100};
  for (int figure = 0; figure < PAUSE_FIGURES && histogram->maximum > 0; figure++)
    account->pauses[figure] = histogram_percentile(histogram, percents[figure]);
}

static void tally_pauses(const struct ledger *ledger, struct sums *sums, struct report *report) {
  for (size_t kind = 0; kind < MAX_KINDS; kind++) {
    set_pauses(&report->kinds[kind], &ledger->pauses[kind]);
    histogram_merge(&sums->pauses, &ledger->pauses[kind]);
  }
  set_pauses(&report->phases[PHASE_GC], &sums->pauses);
}

static struct count count_other(const struct ledger *ledger, const struct planned_event *event,
                                const struct sums *sums) {
  if (event->source == SOURCE_NONE || !(ledger->process_sources >> event->source & 1))
    return (struct count){0};
  return count_beyond(event, sums->process, sums->all);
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
    costs[in_pause] = (double)scaled_count(event, ledger->switch_costs[in_pause]).value /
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
    account_in_report(report, account)->counts[index] = scaled_count(event, sums->slots[account]);
  report->phases[PHASE_OTHER].counts[index] = count_other(ledger, event, sums);
  describe(event, reported);
  verdict_on_event(ledger, index, report);

  struct count *total = &report->total.counts[index];
  *total = (struct count){true, 0, scaled_count(event, sums->all).coverage};
  for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
    withhold(&report->phases[phase].counts[index], reported->status);
    total->value += report->phases[phase].counts[index].value;
  }
  for (size_t kind = 0; kind < MAX_KINDS; kind++)
    withhold(&report->kinds[kind].counts[index], reported->status);
  withhold(total, reported->status);
  estimate_footprint(ledger, index, report);
}

static void tally_regions(struct ledger *ledger, struct report *report) {
  size_t count = ledger->region_count;
  report->regions = count > 0 ? calloc(count, sizeof *report->regions) : NULL;
  report->region_count = report->regions ? count : 0;
  regions_leave_everywhere(ledger);
  for (size_t number = 0; number < report->region_count; number++) {
    const struct region *region = &ledger->regions[number];
    struct report_region *reported = &report->regions[number];
    reported->name = region->name;
    reported->whole_process = region->whole_process;
    reported->entries = region->entries;
    for (size_t phase = 0; phase < THREAD_PHASES; phase++) {
      uint64_t slots[MAX_SLOTS] = {0};
      for (size_t slot = 0; slot < ledger->plan.slot_count; slot++)
        slots[slot] = region->cells[phase * ledger->plan.slot_count + slot];
      for (size_t i = 0; i < report->event_count; i++) {
        reported->phases[phase].counts[i] = scaled_count(&ledger->plan.events[i], slots);
        withhold(&reported->phases[phase].counts[i], report->events[i].status);
      }
    }
  }
}

void tally(struct ledger *ledger, struct report *report) {
  struct sums *sums = memset(&ledger->sums, 0, sizeof *sums);
  add_threads(ledger, sums, report);
  add_whole_run(ledger, sums);
  add_kinds(sums, report, ledger->plan.slot_count);
  for (size_t i = 0; i < ledger->plan.event_count; i++)
    mark_if_starved(&ledger->plan, &ledger->plan.events[i], sums->all);
  tally_pauses(ledger, sums, report);
  report->event_count = ledger->plan.event_count;
  for (size_t i = 0; i < report->event_count; i++)
    tally_event(ledger, sums, i, report);
  report->threads = ledger->threads_counted;
  report->simulated = ledger->plan.simulated;
  memcpy(report->simulated_caches, ledger->plan.simulation.caches, sizeof report->simulated_caches);
  tally_regions(ledger, report);
  verdict_on_regions(ledger, report);
  verdict_on_run(ledger, report);
}
