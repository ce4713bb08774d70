/* Charging: one read of each source, and the difference goes to an account. */
#include "ledger.h"

#include <errno.h>
#include <sys/mman.h>

struct ledger *ledger_create(void) {
  void *memory = mmap(NULL, sizeof(struct ledger), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return NULL;
  madvise(memory, sizeof(struct ledger), MADV_NOHUGEPAGE);
  return memory;
}

static inline void charge(struct ledger *ledger, struct thread_record *record, uint64_t *row,
                          bool own_thread) {
  for (unsigned rest = record->working; rest; rest &= rest - 1) {
    int source = __builtin_ctz(rest);
    struct slot_range range = ledger->plan.ranges[source];
    uint64_t now[MAX_SLOTS];
    int program_errno = errno;
    if (!(own_thread ? sources[source]->read : sources[source]->read_other)(&record->counters,
                                                                            now)) {
      errno = program_errno;
      record->working &= ~(1U << source);
      /* What a source that sees the whole process loses here, it finds again in `other`. */
      if (!sources[source]->read_process)
        ledger->losses[source].unreadable++;
      continue;
    }
    uint64_t *last = record->last + range.first, *account = row + range.first;
    for (unsigned slot = 0; slot < range.count; slot++) {
      account[slot] += now[slot] - last[slot];
      last[slot] = now[slot];
    }
  }
}

void ledger_read_and_charge(struct ledger *ledger, struct thread_record *record, uint64_t *row) {
  charge(ledger, record, row, true);
}

void ledger_settle(struct ledger *ledger, struct thread_record *record, bool own_thread) {
  unsigned account = record->depth > 0 ? PAPIRTS_PHASE_GC : record->phase;
  charge(ledger, record, ledger_account(ledger, record, account), own_thread);
}
