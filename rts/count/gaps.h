/* The signs that counters missed something. Reports and readings are judged by the same ones. */
#ifndef PAPIRTS_GAPS_H
#define PAPIRTS_GAPS_H

#include "papi/plan.h"
#include "report/report.h"

/* Below this, counts are called partial. Starting and ending threads is time that no counter can
 * see, and a phase of a few microseconds may miss its turn on the counters. */
#define ENOUGH_COVERAGE 0.99

/* A stretch of counting, on one thread or on all. */
struct stretch {
  const uint64_t *slots;  /* what was counted in it, in all phases */
  const uint64_t *so_far; /* the same from the start of counting to its end */
  uint64_t threads;       /* counted so far */
  uint64_t cpu_time;      /* of the threads that were counted; 0 if not known */
  uint64_t process_time;  /* of all threads, if they all should have been counted; otherwise 0 */
};

/* Whether the counters missed part of an event. If so, it gives `judged` the reason, and lowers the
 * coverage that it came with. */
bool gaps_found(const struct planned_event *event, const struct stretch *stretch,
                struct report_event *judged);

/* Whether a count is spoilt by a thread that was missed in it. What no account saw, `other`, is the
 * most that the thread can have done. */
bool gap_matters(struct count counted, struct count other);

/* Whether `time` is less than the share `enough` of `of`, and over a millisecond less than `of`. */
bool time_falls_short(uint64_t time, uint64_t of, double enough);

#endif
