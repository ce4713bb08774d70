/* What both sides of a launch work out from its shared memory. */
#include "session/launch.h"

#include "base/message.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

uint64_t process_start_time(const char *stat_path) {
  enum { FIELDS_AFTER_NAME = 20 };
  char text[1024];
  const char *at = read_small_file(stat_path, text, sizeof text) ? strrchr(text, ')') : NULL;
  for (int field = 0; at && field < FIELDS_AFTER_NAME; field++)
    at = strchr(at + 1, ' ');
  return at ? strtoull(at, NULL, 10) : 0;
}

void launch_name_for_child(const struct launch *launch, size_t index, const char *pattern,
                           char *name, size_t size) {
  size_t turn = 1, length = 0;
  for (size_t earlier = 0; earlier < index; earlier++)
    turn += launch->processes[earlier].pid == launch->processes[index].pid;
  char suffix[24] = "";
  if (turn > 1)
    TEXT_SET(suffix, "-%zu", turn);
  for (const char *at = pattern; *at && length + 2 + sizeof suffix < size; at++) {
    name[length++] = *at;
    if (*at != '%' || !at[1])
      continue;
    name[length++] = *++at;
    if (*at == 'p')
      length = (size_t)(stpcpy(name + length, suffix) - name);
  }
  name[length] = '\0';
}

/* A wrapper may run a few small commands before it executes the program; they are let pass. */
uint64_t launch_wrappers_time(const struct launch *launch, const struct run_facts *facts) {
  enum { NOTICEABLE_NANOSECONDS = 10000000 };
  uint64_t earlier = facts->earlier_children_cpu_time;
  uint64_t time = earlier - MIN(earlier, launch->starters_cpu_time);
  return time < NOTICEABLE_NANOSECONDS ? 0 : time;
}

/* The floors lie well above what a shell or a version manager's shim needs to find the program.
 * Measured ones are higher, since that time includes loading the next program. */
uint64_t launch_replaced_time(const struct replaced_programs *replaced, bool simulated) {
  enum { MILLISECOND = 1000000 };
  uint64_t time =
      simulated ? replaced->instructions / INSTRUCTIONS_IN_A_NANOSECOND : replaced->cpu_time;
  uint64_t floor_of_runtime = simulated ? 0 : 10, floor_of_wrapper = simulated ? 5 : 50;
  uint64_t floor = replaced->had_runtime ? floor_of_runtime : floor_of_wrapper;
  return time < floor * MILLISECOND ? 0 : time;
}
