/* Reads the records of protocol/sim_failure.h. */
#include "run/stopped.h"

#include "base/message.h"
#include "protocol/sim_failure.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

static struct sim_failure *failures;
static size_t failure_count;

void stopped_read(int shared_file, off_t start) {
  struct sim_failure failure;
  for (; pread(shared_file, &failure, sizeof failure, start) == sizeof failure;
       start += (off_t)sizeof failure) {
    failure.message[sizeof failure.message - 1] = '\0';
    failures = g_renew(struct sim_failure, failures, failure_count + 1);
    failures[failure_count++] = failure;
  }
}

bool stopped_any(void) {
  return failure_count > 0;
}

bool stopped_includes(pid_t pid) {
  for (size_t i = 0; i < failure_count; i++)
    if (failures[i].pid == pid)
      return true;
  return false;
}

void stopped_end_run(pid_t program) {
  for (size_t i = 0; i < failure_count; i++)
    if (failures[i].pid == program)
      message("%s", failures[i].message);
    else
      message("child %d: %s", failures[i].pid, failures[i].message);
  if (stopped_any())
    exit(EXIT_SIMULATOR_FAILED);
}
