/* Phase switches: the hot path. Nothing here allocates, prints, or waits for a thread that could be
 * stopped. */
#include "ledger/journaling.h"
#include "ledger/threads.h"

#include <stddef.h>
#include <string.h>
#include <sys/param.h>

static inline void charge_account(struct ledger *ledger, struct thread_record *record,
                                  unsigned account) {
  record->has_switched = true;
  uint64_t *row = ledger_account(ledger, record, account);
  ledger_charge(ledger, record, row);
  ledger_probe_if_due(ledger, record, row);
}

static inline void take_awaiting(struct ledger *ledger, unsigned kind) {
  if (!ledger->has_awaiting_kind || !atomic_exchange(&ledger->has_awaiting_kind, false))
    return;
  ledger->ended_in_a_pause[kind] += atomic_exchange(&ledger->pause_cut_a_collection, false);
  for (unsigned slot = 0; slot < ledger->plan.slot_count; slot++)
    ledger->kind_learnt_later[kind][slot] += atomic_exchange(&ledger->awaiting_kind[slot], 0);
}

static void take_pending(struct ledger *ledger, struct thread_record *record, unsigned kind) {
  take_awaiting(ledger, kind);
  if (!ledger->has_pending || !atomic_exchange(&ledger->has_pending, false))
    return;
  uint64_t *row = ledger_account(ledger, record, FIRST_KIND_ACCOUNT + kind);
  for (unsigned slot = 0; slot < ledger->plan.slot_count; slot++) {
    uint64_t share = atomic_exchange(&ledger->pending[slot], 0);
    row[slot] += share;
    record->handed_on[slot] -= share;
  }
}

static ALWAYS_INLINE void end_as_leader(struct ledger *ledger, struct thread_record *record,
                                        const papirts_gc_info *info) {
  if (info && info->size < offsetof(papirts_gc_info, bytes_copied) + sizeof info->bytes_copied)
    info = NULL;
  unsigned kind = info ? MIN(info->kind, MAX_KINDS - 1) : 0;
  record->accounts.entries[FIRST_KIND_ACCOUNT + kind]++;
  if (info) {
    record->accounts.bytes_allocated += info->bytes_allocated;
    record->accounts.bytes_copied[kind] += info->bytes_copied;
  }
  atomic_store_explicit(&ledger->last_kind, kind, memory_order_relaxed);
  ledger->collections_open--;
  take_pending(ledger, record, kind);
  charge_account(ledger, record, FIRST_KIND_ACCOUNT + kind);
  uint64_t now = journal_time(ledger);
  if (plan_has_real_time(&ledger->plan) && !record->paused)
    histogram_add(&ledger->pauses[kind], now - record->pause_start);
  if (ledger->journal)
    journal_thread(ledger, record, ENTRY_COLLECTION, kind, now);
}

static inline void note_switch(const struct ledger *ledger, const struct thread_record *record) {
  if (ledger->journal)
    journal_thread(ledger, record, ENTRY_SWITCH, 0, journal_time(ledger));
}

static void hand_on(struct ledger *ledger, struct thread_record *record, const uint64_t *share) {
  for (unsigned slot = 0; slot < ledger->plan.slot_count; slot++) {
    ledger->pending[slot] += share[slot];
    record->handed_on[slot] += share[slot];
  }
  ledger->has_pending = true;
  if (ledger->collections_open == 0) /* the leader has come and gone meanwhile */
    take_pending(ledger, record, ledger->last_kind);
}

static void end_as_worker(struct ledger *ledger, struct thread_record *record) {
  if (ledger->collections_open == 0) {
    take_awaiting(ledger, ledger->last_kind);
    charge_account(ledger, record, FIRST_KIND_ACCOUNT + ledger->last_kind);
    return;
  }
  uint64_t share[MAX_SLOTS];
  memset(share, 0, ledger->plan.slot_count * sizeof *share);
  ledger_charge(ledger, record, share);
  hand_on(ledger, record, share);
}

unsigned ledger_end_bracket(struct ledger *ledger, struct thread_record *record, bool own_thread) {
  uint64_t share[MAX_SLOTS] = {0};
  unsigned unread = ledger_settle_into(ledger, record, share, own_thread);
  record->depth = 0;
  if (record->leads) {
    record->accounts.entries[FIRST_KIND_ACCOUNT]++;
    ledger->abandoned_collections++;
    ledger->last_kind = 0;
    ledger->collections_open--;
    add_cells(ledger_account(ledger, record, FIRST_KIND_ACCOUNT), share, 1,
              ledger->plan.slot_count);
    take_pending(ledger, record, 0);
    if (ledger->journal)
      journal_thread(ledger, record, ENTRY_COLLECTION, 0, journal_time(ledger));
  } else {
    hand_on(ledger, record, share);
  }
  return unread;
}

static ALWAYS_INLINE void begin_bracket(bool leads) {
  struct ledger *ledger = active_ledger;
  struct thread_record *record = hold_record(ledger);
  if (!record)
    return;
  if (record->depth++ == 0) {
    charge_account(ledger, record, record->phase);
    record->leads = false;
    record->pause_start = journal_time(ledger);
    if (ledger->journal)
      journal_thread(ledger, record, ENTRY_SWITCH, 0, record->pause_start);
  }
  if (leads && !record->leads) {
    record->leads = true;
    ledger->collections_open++;
  }
  release_record(record);
}

static ALWAYS_INLINE void end_bracket(const papirts_gc_info *info) {
  struct ledger *ledger = active_ledger;
  struct thread_record *record = hold_record(ledger);
  if (!record)
    return;
  if (record->depth == 0) {
    ledger->unmatched_calls++;
  } else if (--record->depth == 0) {
    if (record->phase == PAPIRTS_PHASE_SYNC)
      record->phase = record->after_sync;
    record->accounts.entries[record->phase]++;
    if (record->leads) {
      end_as_leader(ledger, record, info);
    } else {
      end_as_worker(ledger, record);
      note_switch(ledger, record);
    }
  }
  release_record(record);
}

void papirts_gc_begin(void) {
  OWN_WORK_UNTIL_RETURN();
  begin_bracket(true);
}

void papirts_gc_end(const papirts_gc_info *info) {
  OWN_WORK_UNTIL_RETURN();
  end_bracket(info);
}

void papirts_worker_begin(void) {
  OWN_WORK_UNTIL_RETURN();
  begin_bracket(false);
}

void papirts_worker_end(void) {
  OWN_WORK_UNTIL_RETURN();
  end_bracket(NULL);
}

papirts_phase papirts_phase_set(papirts_phase phase) {
  OWN_WORK_UNTIL_RETURN();
  struct ledger *ledger = active_ledger;
  struct thread_record *record = hold_record(ledger);
  if (!record)
    return PAPIRTS_PHASE_MUTATOR;
  papirts_phase previous = record->phase;
  if (phase != previous && phase != PAPIRTS_PHASE_GC && (unsigned)phase <= PAPIRTS_PHASE_EXIT) {
    if (record->depth == 0) {
      charge_account(ledger, record, previous);
      record->accounts.entries[phase]++;
    }
    if (phase == PAPIRTS_PHASE_MUTATOR && record->counters.first)
      ledger->program_started = true;
    if (phase == PAPIRTS_PHASE_SYNC)
      record->after_sync = previous;
    record->phase = phase;
    if (record->depth == 0)
      note_switch(ledger, record);
  }
  release_record(record);
  return previous;
}

void papirts_hook_begin(void) {
  OWN_WORK_MARK(OWN_WORK_BEGINS);
}

void papirts_hook_end(void) {
  OWN_WORK_MARK(OWN_WORK_ENDS);
}
