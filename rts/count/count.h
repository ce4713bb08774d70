/* A count, and the words for what it is worth. */
#ifndef PAPIRTS_COUNT_H
#define PAPIRTS_COUNT_H

#include <stdbool.h>
#include <stdint.h>

struct count {
  bool known;
  uint64_t value;  /* 0 if not known */
  double coverage; /* the share of the time for which it was on a counter */
};

enum event_status {
  STATUS_EXACT,
  STATUS_SCALED,
  STATUS_PARTIAL,
  STATUS_SIMULATED,
  STATUS_UNAVAILABLE,
  STATUS_COUNT
};

/* Where a count is charged. The first six are those of papirts_phase, in which a thread can be.
 * `other` is what the process did that no thread's account saw. */
enum report_phase {
  PHASE_INIT,
  PHASE_MUTATOR,
  PHASE_SYNC,
  PHASE_GC,
  PHASE_CONCURRENT_GC,
  PHASE_EXIT,
  PHASE_OTHER,
  PHASE_COUNT
};

enum { THREAD_PHASES = PHASE_OTHER };

extern const char *const status_names[STATUS_COUNT];
extern const char *const phase_names[PHASE_COUNT];

#endif
