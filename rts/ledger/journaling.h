/* Writing to the journal. Like a phase switch, this allocates nothing and waits for nobody. */
#ifndef PAPIRTS_JOURNALING_H
#define PAPIRTS_JOURNALING_H

#include "ledger/records.h"
#include "papi/simulator.h"

static inline uint64_t journal_time(const struct ledger *ledger) {
  if (plan_has_real_time(&ledger->plan))
    return read_clock(CLOCK_MONOTONIC);
  return ledger->journal ? simulator_clock() : 0;
}

/* These need ledger->journal. The first is about a thread, in the phase that its record is in. */
void journal_thread(const struct ledger *ledger, const struct thread_record *record,
                    enum entry_type type, unsigned kind, uint64_t time);

/* `rows` has the running counts, a row for each phase; `record` is NULL for the whole process. */
void journal_region(const struct ledger *ledger, const struct region *region,
                    const struct thread_record *record, enum entry_type type, const uint64_t *rows);

/* These do nothing without one. */
void journal_mark(const struct ledger *ledger, enum entry_type type);
void journal_rules(const struct ledger *ledger);
void journal_begin(const struct ledger *ledger); /* when the library is ready */
void journal_end(const struct ledger *ledger);

#endif
