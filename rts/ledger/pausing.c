/* Pause, resume and reset. The counters and the accounts run on; what is to be left out is noted
 * beside them, and taken off in the tally, so a phase switch knows nothing of it. */
#include "ledger/journaling.h"
#include "ledger/locking.h"
#include "ledger/name_rules.h"
#include "ledger/regions.h"

#include <string.h>

/* Holds every thread still, for the moment that this takes. `sign` is 1 to pause, -1 to resume. */
static void turn(struct ledger *ledger, int sign) {
  bool held[MAX_THREADS];
  size_t count = ledger->record_count;
  unsigned slot_count = ledger->plan.slot_count, unread = 0;
  for (size_t i = 0; i < count; i++) {
    struct thread_record *record = &ledger->records[i];
    held[i] = borrow_record(record, HELD_BY_READER);
    if (held[i] && record->use != RECORD_FREE) {
      name_rules_apply(ledger, record);
      unread |= ledger_settle(ledger, record, record == own_record);
    }
    unread |= held[i] ? 0 : ALL_SOURCES;
    accounts_add(&ledger->excluded, &record->accounts, -sign, slot_count);
    regions_suspend_thread(ledger, record, sign);
    record->paused = sign > 0;
  }
  regions_suspend_process(ledger, sign);
  for (int id = 0; id < SOURCE_COUNT; id++)
    ledger->losses[id].unread_at_turn |= unread >> id & 1;

  uint64_t process[MAX_SLOTS] = {0};
  ledger_read_process(ledger, process);
  for (unsigned slot = 0; slot < slot_count; slot++) {
    ledger->excluded_process[slot] -= (uint64_t)sign * process[slot];
    ledger->excluded.cells[PAPIRTS_PHASE_GC * slot_count + slot] -=
        (uint64_t)sign * ledger->pending[slot];
  }
  journal_mark(ledger, sign > 0 ? ENTRY_PAUSE : ENTRY_RESUME);
  ledger->paused = sign > 0;
  ledger->has_exclusions = true;
  for (size_t i = 0; i < count; i++)
    if (held[i])
      release_record(&ledger->records[i]);
}

static void pause_counting(struct ledger *ledger) {
  if (!ledger->paused)
    turn(ledger, 1);
}

static void resume_counting(struct ledger *ledger) {
  if (ledger->paused)
    turn(ledger, -1);
}

/* During a pause, `excluded` holds the negative of what has been counted, so clearing it forgets
 * that. */
static void reset_counts(struct ledger *ledger) {
  bool was_paused = ledger->paused;
  pause_counting(ledger);
  journal_mark(ledger, ENTRY_RESET);
  memset(ledger->pauses, 0, sizeof ledger->pauses);
  memset(&ledger->excluded, 0, sizeof ledger->excluded);
  memset(ledger->excluded_process, 0, sizeof ledger->excluded_process);
  for (struct region *region = ledger->regions; region < ledger->regions + ledger->region_count;
       region++) {
    region->entries = 0;
    region->unread = region->missed_phases = 0;
    for (size_t cell = 0; cell < (size_t)THREAD_PHASES * ledger->plan.slot_count; cell++)
      region->cells[cell] = 0;
  }
  if (!was_paused)
    resume_counting(ledger);
}

static void with_table_locked(void (*action)(struct ledger *)) {
  if (!active_ledger)
    return;
  struct table_lock lock;
  struct ledger *ledger = lock_table(&lock);
  if (ledger)
    action(ledger);
  unlock_table(&lock);
}

void papirts_pause(void) {
  with_table_locked(pause_counting);
}

void papirts_resume(void) {
  with_table_locked(resume_counting);
}

void papirts_reset(void) {
  with_table_locked(reset_counts);
}
