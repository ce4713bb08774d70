/* The memory that `papirts run` shares with the processes that it counts: a header, then an area
 * for each process. The counts live there, so they outlast a process however it ends. It is a
 * sparse file of the launcher's, opened through /proc, so the program inherits no descriptor. */
#ifndef PAPIRTS_LAUNCH_H
#define PAPIRTS_LAUNCH_H

#include "ledger/ledger.h"
#include "protocol/handover.h"
#include "protocol/run_facts.h"
#include "session/host.h"

#include <sys/types.h>

enum { MAX_PROCESSES = 4096, AREA_ALIGNMENT = 1 << 16 };

struct launch {
  size_t area_size; /* first, to tell a library from another build */
  pid_t launcher;
  bool follows_children;
  bool stays_outside; /* nothing is put into the program */
  struct options options;
  char program[256], folder[PATH_MAX]; /* for the names of files */
  char childrens_files[OUTPUT_KINDS][PATH_MAX];
  char linked_flags[2][3 * PATH_MAX]; /* for a linked program: the first process, and children */

  /* The launcher counts a program without a known runtime from outside, if it can. Its counters
   * would compete with those inside, so it closes them when woken with `wants_counters` set. */
  atomic_bool counts_inside, holds_counters, wants_counters;

  /* Of the children that start the first process's monitors. They are not the program's. */
  uint64_t starters_cpu_time;

  /* Each executable that the command has run, counted or not. Processes that start at once may
   * enter the same one twice. */
  atomic_uint executable_count; /* may pass MAX_OTHER_EXECUTABLES */
  struct code_file executables[MAX_OTHER_EXECUTABLES];

  atomic_uint process_count; /* may pass MAX_PROCESSES; the first is the program */
  _Atomic pid_t pids[MAX_PROCESSES];
};

enum area_state { AREA_EMPTY, AREA_COUNTING, AREA_HANDED_OVER };

struct process_identity {
  struct host_identity host;
  char arguments[8192]; /* each ends with a NUL; as many as fit */
  size_t argument_count;
};

struct process_area {
  struct journal journal; /* first, since the monitor maps it alone */
  enum area_state state;
  struct process_identity identity;
  struct run_facts facts;
  _Alignas(64) unsigned char ledger[];
};

static inline size_t area_size(void) {
  return sizeof(struct process_area) + ledger_size();
}

static inline struct ledger *area_ledger(struct process_area *area) {
  return (struct ledger *)area->ledger;
}

static inline off_t area_offset(size_t index) {
  size_t header = (sizeof(struct launch) / AREA_ALIGNMENT + 1) * AREA_ALIGNMENT;
  return (off_t)(header + index * (area_size() / AREA_ALIGNMENT + 1) * AREA_ALIGNMENT);
}

#endif
