/* Measures our own footprint: empty collections through the real calls. */
#include "ledger/footprint.h"

#include "ledger/locking.h"

#include <string.h>

/* Of several batches the cheapest is kept: the first is cold, and any may be interrupted. */
enum { BATCHES = 4 };

static void empty_collections(int count) {
  const papirts_gc_info info = {.size = sizeof info};
  while (count-- > 0) {
    papirts_gc_begin();
    papirts_gc_end(&info);
  }
}

/* Empties a borrowed account into init, and keeps what it held if that is the least so far. */
static void take(uint64_t *account, uint64_t *init, uint64_t *least, unsigned slots) {
  for (unsigned slot = 0; slot < slots; slot++) {
    least[slot] = account[slot] < least[slot] ? account[slot] : least[slot];
    init[slot] += account[slot];
    account[slot] = 0;
  }
}

void footprint_measure(struct ledger *ledger) {
  struct thread_record *record = own_record;
  uint64_t *init = ledger_account(ledger, record, PAPIRTS_PHASE_INIT);
  memset(ledger->switch_costs, 0xff, sizeof ledger->switch_costs);
  ledger->rehearsing = true;
  for (int batch = 0; batch < BATCHES; batch++) {
    /* The first pause leaves all earlier work in init. */
    empty_collections(1);
    record->phase = PAPIRTS_PHASE_EXIT;
    empty_collections(FOOTPRINT_SWITCHES);
    record->phase = PAPIRTS_PHASE_INIT;
    take(ledger_account(ledger, record, PAPIRTS_PHASE_EXIT), init, ledger->switch_costs[false],
         ledger->plan.slot_count);
    take(ledger_account(ledger, record, FIRST_KIND_ACCOUNT), init, ledger->switch_costs[true],
         ledger->plan.slot_count);
  }
  ledger->rehearsing = false;
  /* This also touches their pages, which must not fault in a pause. */
  if (!ledger->plan.simulated)
    memset(ledger->pauses, 0, sizeof ledger->pauses);
  /* A count that does not begin with the process may as well begin after all this. */
  ledger_settle(ledger, record, true);
  uint64_t spent = thread_cpu_time(0) - record->cpu_time_at_start;
  record->cpu_time_at_start += spent;
  ledger->process_cpu_time += spent;
  for (int id = 0; id < SOURCE_COUNT; id++)
    if (!sources[id]->counts_from_birth)
      memset(init + ledger->plan.ranges[id].first, 0, ledger->plan.ranges[id].count * sizeof *init);
  memset(record->accounts.entries, 0, sizeof record->accounts.entries);
  memset(record->accounts.switches, 0, sizeof record->accounts.switches);
  record->accounts.entries[PAPIRTS_PHASE_INIT] = 1;
}
