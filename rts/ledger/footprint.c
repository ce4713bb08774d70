/* Measures what a phase switch itself adds to each event, by running empty collections through the
 * real calls before the program starts.
 *
 * The empty collections need two accounts that are still unused: `exit` takes what is counted
 * between pauses, and the first kind what is counted in them. Afterwards both are moved to `init`,
 * where this work belongs. */
#include "ledger/locking.h"

#include <string.h>

/* Of several batches the cheapest is kept: the first is cold, and any may be interrupted. */
enum { BATCHES = 4, COLLECTIONS_IN_BATCH = 8 };

static void empty_collections(int count) {
  const papirts_gc_info info = {.size = sizeof info};
  while (count-- > 0) {
    papirts_gc_begin();
    papirts_gc_end(&info);
  }
}

static void run_batch(struct thread_record *record) {
  empty_collections(1); /* which charges all earlier work to init */
  record->phase = PAPIRTS_PHASE_EXIT;
  empty_collections(COLLECTIONS_IN_BATCH);
  record->phase = PAPIRTS_PHASE_INIT;
}

static void keep_if_cheapest(struct ledger *ledger, struct thread_record *record, unsigned borrowed,
                             struct switch_cost *cheapest) {
  uint64_t *account = ledger_account(ledger, record, borrowed);
  uint64_t *init = ledger_account(ledger, record, PAPIRTS_PHASE_INIT);
  for (unsigned slot = 0; slot < ledger->plan.slot_count; slot++) {
    cheapest->slots[slot] = MIN(cheapest->slots[slot], account[slot]);
    init[slot] += account[slot];
    account[slot] = 0;
  }
}

/* Leaves no trace of the empty collections, but for the work in `init`. A source that began to
 * count only when its counters were opened may as well begin now. */
static void start_afresh(struct ledger *ledger, struct thread_record *record) {
  if (plan_has_real_time(&ledger->plan)) /* this also touches pages that pauses will write */
    memset(ledger->pauses, 0, sizeof ledger->pauses);
  ledger_settle(ledger, record, true);
  uint64_t spent = thread_cpu_time(0) - record->cpu_time_at_start;
  record->cpu_time_at_start += spent;
  ledger->process_cpu_time += spent;
  uint64_t *init = ledger_account(ledger, record, PAPIRTS_PHASE_INIT);
  for (int id = 0; id < SOURCE_COUNT; id++)
    if (!sources[id]->counts_from_birth)
      memset(init + ledger->plan.ranges[id].first, 0, ledger->plan.ranges[id].count * sizeof *init);
  memset(record->accounts.entries, 0, sizeof record->accounts.entries);
  memset(record->accounts.switches, 0, sizeof record->accounts.switches);
  record->accounts.entries[PAPIRTS_PHASE_INIT] = 1;
}

void footprint_measure(struct ledger *ledger) {
  struct thread_record *record = own_record;
  struct switch_cost *outside = &ledger->cost_outside_pauses, *inside = &ledger->cost_in_pauses;
  outside->switches = COLLECTIONS_IN_BATCH;
  inside->switches = COLLECTIONS_IN_BATCH + 1;
  memset(outside->slots, 0xff, sizeof outside->slots);
  memset(inside->slots, 0xff, sizeof inside->slots);
  ledger->rehearsing = true;
  for (int batch = 0; batch < BATCHES; batch++) {
    run_batch(record);
    keep_if_cheapest(ledger, record, PAPIRTS_PHASE_EXIT, outside);
    keep_if_cheapest(ledger, record, FIRST_KIND_ACCOUNT, inside);
  }
  ledger->rehearsing = false;
  start_afresh(ledger, record);
}
