/* What really ran, as the measured process saw it. It holds no pointer, since the launcher reads it
 * from shared memory. docs/json.md describes each field. A text that is not known is empty, and a
 * number 0. */
#ifndef PAPIRTS_RUN_FACTS_H
#define PAPIRTS_RUN_FACTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MAX_LIBRARIES = 256, MAX_OTHER_EXECUTABLES = 64, MAX_SETTINGS = 32 };

struct code_file {
  char path[512];
  char id[80]; /* changes when the code does */
};

/* The same code at the same path. */
static inline bool is_same_code_file(const struct code_file *one, const struct code_file *other) {
  return strcmp(one->path, other->path) == 0 && strcmp(one->id, other->id) == 0;
}

struct run_facts {
  char id[40]; /* of this run alone */

  struct code_file executable;
  size_t library_count, other_count;
  struct code_file libraries[MAX_LIBRARIES];
  struct code_file others[MAX_OTHER_EXECUTABLES]; /* wrappers and children, under papirts run */

  uint64_t cpus;    /* that it was allowed to run on */
  double cpu_quota; /* how many CPUs' worth of time its cgroup allows */
  char cpu_features[256];
  uint64_t threads;

  size_t setting_count;
  struct setting {
    char name[32], value[64];
  } settings[MAX_SETTINGS];

  uint64_t children_cpu_time; /* in nanoseconds, of those that it waited for and those it did not */
  bool lost_children;         /* it had some whose time the kernel did not keep */

  /* Not known under simulation, where they would be the simulator's. */
  uint64_t wall_time, peak_memory;

  /* Not in the report. The launcher needs them to complete the rest. */
  bool has_ended;
  char why_split_is_wrong[256];
  uint64_t hook_instructions; /* an estimate of what the host's hook made the mutator run */
  uint64_t earlier_children_cpu_time, unwaited_children_cpu_time;
};

#endif
