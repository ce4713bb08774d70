/* Readings: the running counts at one moment, and the counts between two. */
#include "readings.h"

#include "name_rules.h"
#include "scaling.h"
#include "threads.h"

#include <stdlib.h>

struct papirts_reading {
  const struct plan *plan;
  int tid;             /* 0 for the process */
  unsigned incomplete; /* a bit for each source */
  uint64_t rows[];
};

bool add_running_process(struct ledger *ledger, uint64_t *rows) {
  bool complete = true;
  for (size_t i = 0; i < ledger->record_count; i++) {
    struct thread_record *record = &ledger->records[i];
    if (!borrow_record(record, HELD_BY_READER)) {
      ledger_add_running(ledger, record, AS_CHARGED, rows);
      complete = false;
      continue;
    }
    name_rules_apply(ledger, record);
    ledger_add_running(ledger, record, freshness_for(record), rows);
    release_record(record);
  }
  return complete;
}

static papirts_reading *new_reading(const struct ledger *ledger) {
  if (!ledger)
    return NULL;
  size_t cells = (size_t)THREAD_PHASES * ledger->plan.slot_count;
  papirts_reading *reading = calloc(1, sizeof *reading + cells * sizeof *reading->rows);
  if (reading)
    reading->plan = &ledger->plan;
  return reading;
}

papirts_reading *papirts_read_thread(void) {
  struct ledger *ledger = active_ledger;
  papirts_reading *reading = new_reading(ledger);
  struct thread_record *record = reading ? hold_record(ledger) : NULL;
  if (!record) {
    free(reading);
    return NULL;
  }
  ledger_add_running(ledger, record, READ_OWN, reading->rows);
  reading->tid = record->counters.tid;
  reading->incomplete = ~record->working;
  release_record(record);
  return reading;
}

papirts_reading *papirts_read_process(void) {
  papirts_reading *reading = new_reading(active_ledger);
  if (!reading)
    return NULL;
  papirts_thread_begin();
  struct table_lock lock;
  struct ledger *ledger = lock_table(&lock);
  if (!ledger || !add_running_process(ledger, reading->rows))
    reading->incomplete = ~0U;
  for (int id = 0; ledger && id < SOURCE_COUNT; id++)
    if (ledger->losses[id].unopened > 0 || ledger->losses[id].unreadable > 0)
      reading->incomplete |= 1U << id;
  unlock_table(&lock);
  return reading;
}

void papirts_reading_free(papirts_reading *reading) {
  free(reading);
}

static struct count count_in(const struct planned_event *event, const papirts_reading *before,
                             const papirts_reading *after, int phase) {
  uint64_t slots[MAX_SLOTS] = {0};
  size_t slot_count = after->plan->slot_count;
  for (size_t cell = 0; cell < THREAD_PHASES * slot_count; cell++)
    if (phase == PAPIRTS_ALL_PHASES || (size_t)phase == cell / slot_count)
      slots[cell % slot_count] += after->rows[cell] - (before ? before->rows[cell] : 0);
  return scaled_count(event, slots);
}

papirts_count papirts_count_between(const papirts_reading *before, const papirts_reading *after,
                                    const char *name, int phase) {
  const papirts_count unavailable = {0, PAPIRTS_UNAVAILABLE};
  if (!before || !after || !name || before->tid != after->tid || phase < PAPIRTS_ALL_PHASES ||
      phase > PAPIRTS_PHASE_EXIT)
    return unavailable;
  const struct planned_event *event = plan_find_event(after->plan, name);
  if (!event)
    return unavailable;

  struct count count = count_in(event, before, after, phase);
  /* A counter that has never moved may not work at all. */
  if (!count.known ||
      (event->on_hardware && count_in(event, NULL, after, PAPIRTS_ALL_PHASES).value == 0))
    return unavailable;
  if ((before->incomplete | after->incomplete) >> event->source & 1 ||
      (event->misses_a_core_type && (count.coverage < 1 || event->clock_count == 0)))
    return count.value > 0 ? (papirts_count){count.value, PAPIRTS_PARTIAL} : unavailable;
  if (event->source == SOURCE_SIM)
    return (papirts_count){count.value, PAPIRTS_SIMULATED};
  return (papirts_count){count.value, count.coverage < 1 ? PAPIRTS_SCALED : PAPIRTS_EXACT};
}

const char *papirts_event_name(size_t index) {
  const struct ledger *ledger = active_ledger;
  return ledger && index < ledger->plan.event_count ? ledger->plan.events[index].name : NULL;
}
