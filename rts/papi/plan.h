/* The event plan: which source counts each event, and how its count follows from a reading. A
 * reading is a row of slots, each a running 64-bit total. */
#ifndef PAPIRTS_PLAN_H
#define PAPIRTS_PLAN_H

#include "base/message.h"
#include "events/catalogue.h"
#include "events/cpu.h"
#include "flags/options.h"

enum source_id { SOURCE_NONE = -1, SOURCE_OS, SOURCE_PAPI, SOURCE_PERF, SOURCE_SIM, SOURCE_COUNT };

enum { MAX_SLOTS = 192, MAX_TERMS = MAX_PARTS * MAX_CORE_TYPES };

/* After the sources' slots, these count papirts's own calls. So whatever is a difference of
 * readings knows how many of them it holds. A reading is also an end of a region. */
enum own_slot { OWN_SWITCHES, OWN_READINGS, OWN_READINGS_OF_OTHERS, OWN_SLOTS };

/* Holds no pointer, so that another process can read it. */
struct planned_event {
  char name[EVENT_NAME_SIZE];
  enum demand demand;
  enum source_id source;
  char reason[REASON_SIZE]; /* why no source counts it */

  char native[256]; /* what is really counted */
  char caveat[128];
  char unit[16];
  bool on_hardware;
  bool in_kernel;          /* the kernel's work for the thread is included */
  bool misses_a_core_type; /* of a hybrid CPU */
  bool first_thread_only;  /* a PAPI component that does not tell threads apart */

  /* The count is the sum of its terms. */
  size_t term_count;
  struct term {
    unsigned slot;
    bool negative;
  } terms[MAX_TERMS];

  /* For each core type, the slot with the time enabled; the time running is in the next. */
  size_t clock_count;
  unsigned clocks[MAX_CORE_TYPES], clock_cores[MAX_CORE_TYPES];
};

struct plan {
  size_t event_count;
  struct planned_event events[MAX_EVENTS];
  enum planning planning;
  bool count_kernel; /* asked for */
  bool simulated;
  struct sim_setup simulation;
  unsigned simulation_model;
  struct sample_request sample;

  unsigned slot_count;
  unsigned first_own_slot; /* 0 until the ledger starts, and under simulation */
  struct slot_range {
    unsigned first, count;
  } ranges[SOURCE_COUNT];
};

/* Whether the clock says anything of the program. Under simulation it times the simulator. */
static inline bool plan_has_real_time(const struct plan *plan) {
  return !plan->simulated;
}

/* Gives an event to a source, which will count it in this way. */
void event_assign(struct planned_event *event, enum source_id source, const struct way *way);

/* Takes an event from its source. Always false. */
PRINTF_LIKE(2) bool event_refuse(struct planned_event *event, const char *format, ...);

/* Adds part number `part` of a way, which a reading holds in `slot`. */
void event_add_term(struct planned_event *event, const struct way *way, size_t part, unsigned slot);

/* NULL if the plan has no event of that name. */
const struct planned_event *plan_find_event(const struct plan *plan, const char *name);

bool event_includes_kernel(const struct planned_event *event);

/* Appends slots to a source's range, and returns the first. Sources take turns. */
unsigned plan_add_slots(struct plan *plan, enum source_id source, unsigned count);

#endif
