/* The kernel tells a parent things that a process cannot tell of itself, or did not live to. */
#include "run/facts.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

static int by_path(const void *one, const void *other) {
  return strcmp(((const struct code_file *)one)->path, ((const struct code_file *)other)->path);
}

static void add_other_executables(struct run_facts *facts, const struct launch *launch) {
  for (size_t i = 0; i < MIN(launch->executable_count, MAX_OTHER_EXECUTABLES); i++) {
    const struct code_file *file = &launch->executables[i];
    bool is_known = !file->path[0] || is_same_code_file(file, &facts->executable);
    for (size_t earlier = 0; earlier < facts->other_count; earlier++)
      is_known = is_known || is_same_code_file(file, &facts->others[earlier]);
    if (!is_known)
      facts->others[facts->other_count++] = *file;
  }
  qsort(facts->others, facts->other_count, sizeof *facts->others, by_path);
}

void facts_complete(struct run_facts *facts, const struct launch *launch, const struct child *child,
                    bool was_replaced, const char *name) {
  if (was_replaced) {
    facts->executable = (struct code_file){0};
    facts->library_count = facts->setting_count = 0;
  } else if (!facts->executable.path[0]) { /* nothing could be preloaded into it */
    g_autofree char *path = g_find_program_in_path(name);
    TEXT_SET(facts->executable.path, "%s", path ? path : "");
  }
  add_other_executables(facts, launch);
  facts->children_cpu_time = child->childrens_cpu_time -
                             MIN(child->childrens_cpu_time, facts->earlier_children_cpu_time) +
                             facts->unwaited_children_cpu_time;
  facts->wall_time = child->wall_time;
  /* The kernel's figure covers children, but also the launcher's copy before the exec. */
  if (!facts->has_ended || facts->children_cpu_time > 0)
    facts->peak_memory = 1024 * (uint64_t)child->usage.ru_maxrss;
}
