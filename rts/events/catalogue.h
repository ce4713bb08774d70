/* The events that papirts knows by name, and the ways to count each. */
#ifndef PAPIRTS_CATALOGUE_H
#define PAPIRTS_CATALOGUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_PARTS = 3 };

enum way_kind {
  WAY_PRESET,   /* a PAPI preset */
  WAY_NATIVE,   /* libpfm's names for PAPI, raw codes for perf */
  WAY_GENERIC,  /* PERF_TYPE_HARDWARE */
  WAY_CACHE,    /* PERF_TYPE_HW_CACHE */
  WAY_SOFTWARE, /* PERF_TYPE_SOFTWARE, also through PAPI */
  WAY_OS,       /* enum os_counter */
  WAY_SIM       /* enum sim_counter */
};

enum os_counter { OS_CPU_TIME, OS_MINOR_FAULTS, OS_MAJOR_FAULTS, OS_CONTEXT_SWITCHES, OS_COUNTERS };

enum way_trait {
  COUNTS_SLOTS = 1 << 0, /* issue slots, of which a cycle has several */
  DIFFERENCE = 1 << 1,   /* the first part less the second; otherwise parts add up */
  NEEDS_KERNEL = 1 << 2, /* reads 0 in the user domain */
  AS_PRESET = 1 << 3,    /* also what PAPI defines for the preset that is nearest to the event */
  LOADS_ONLY = 1 << 4,   /* stores are left out */
  PAPI_DEFINES = 1 << 5  /* a preset whose meaning depends on PAPI's version */
};

/* One way to count an event, on some CPU families. */
struct way {
  const char *event;
  enum way_kind kind;
  unsigned families;
  struct part {
    const char *name; /* NULL ends the parts */
    uint64_t code;
  } parts[MAX_PARTS];
  unsigned traits;
  const char *caveat; /* how it differs from what the event's name says */
};

struct catalogue_event {
  const char *name;
  const char *description;
  const char *unit;      /* NULL: a number of occurrences */
  const char *per;       /* the other side of its ratio, which shares its group */
  const char *rate_name; /* that ratio's row in the summary */
  bool needs_hardware;
};

/* Ends with a row whose name is NULL. */
extern const struct catalogue_event catalogue_events[];

/* One of those, or a PAPI preset that other sources can count too. NULL if unknown. */
const struct catalogue_event *catalogue_find(const char *name);

/* For such a preset, the name of our event that is most like it. Otherwise NULL. */
const char *catalogue_nearest(const char *name);

/* The next way, in order of preference, after `previous` (NULL for the first). `kinds` is a mask of
 * 1 << enum way_kind. */
const struct way *catalogue_next_way(const struct catalogue_event *event, unsigned kinds,
                                     unsigned family, const struct way *previous);

/* For WAY_OS and WAY_SIM, which are the same on every CPU. NULL if the event has none. */
const struct way *catalogue_only_way(const char *name, enum way_kind kind);

/* The models that the simulator needs to count an event, as a mask of enum sim_model. */
unsigned catalogue_sim_models(const char *name);

size_t way_part_count(const struct way *way);

/* Whether the name is a raw code: rHEX, or #HEX. */
bool raw_code_parse(const char *name, uint64_t *code);

#endif
