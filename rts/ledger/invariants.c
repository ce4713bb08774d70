/* What must hold of every ledger. Test builds check it before each snapshot. */
#include "ledger/records.h"

#include <stdlib.h>

#ifdef PAPIRTS_CHECK_INVARIANTS
enum { IS_CHECKED = true };
#else
enum { IS_CHECKED = false };
#endif

static void require(bool holds, const char *invariant) {
  if (holds)
    return;
  message("the ledger is broken: it is not true that %s", invariant);
  abort();
}

static void check_record(const struct ledger *ledger, const struct thread_record *record) {
  require((unsigned)record->phase < THREAD_PHASES, "a thread is in a phase");
  require(record->working <= ALL_SOURCES, "a thread's sources exist");
  require(record->region_depth <= MAX_REGION_DEPTH, "a thread's regions fit");
  for (unsigned place = 0; place < record->region_depth; place++)
    require(record->open_regions[place] < ledger->region_count &&
                !ledger->regions[record->open_regions[place]].whole_process,
            "a thread is only in regions that were named for threads");
}

/* These hold only while no thread is in the middle of a switch. */
static void check_at_rest(const struct ledger *ledger) {
  unsigned leaders = 0;
  for (size_t i = 0; i < ledger->record_count; i++) {
    const struct thread_record *record = &ledger->records[i];
    if (record->holder != HELD_FOR_GOOD && record->use != RECORD_FREE)
      return;
    leaders += record->holder == HELD_FOR_GOOD && record->depth > 0 && record->leads;
  }
  require(leaders == ledger->collections_open, "each open collection has a leader");
  for (unsigned slot = 0; slot < ledger->plan.slot_count; slot++) {
    uint64_t handed_on = 0;
    for (size_t i = 0; i < ledger->record_count; i++)
      handed_on += ledger->records[i].handed_on[slot];
    require(handed_on == ledger->pending[slot], "what workers hand on, leaders take or is pending");
  }
}

void ledger_check(const struct ledger *ledger) {
  if (!IS_CHECKED)
    return;
  require(ledger->plan.slot_count <= MAX_SLOTS && ledger->record_count <= MAX_THREADS &&
              ledger->region_count <= MAX_REGIONS && ledger->last_kind < MAX_KINDS,
          "every table is within its size");
  for (size_t i = 0; i < ledger->record_count; i++)
    check_record(ledger, &ledger->records[i]);
  if (ledger->finished)
    check_at_rest(ledger);
}
