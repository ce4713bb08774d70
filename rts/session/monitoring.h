/* Starting the monitor for this process, and waiting for its end. */
#ifndef PAPIRTS_MONITORING_H
#define PAPIRTS_MONITORING_H

#include "papi/plan.h"
#include "protocol/journal.h"
#include "session/host.h"

#include <sys/types.h>

bool monitor_is_wanted(const struct options *options);

struct monitor_task {
  const char *program, *folder; /* for the names of the files */
  const char *profile_file, *trace_file;
  const struct host_identity *host;

  /* Empty shared memory, and where in which file it is; that descriptor gets closed. With a NULL
   * journal, one is made. */
  struct journal *journal;
  int descriptor;
  off_t offset;

  /* If not NULL, gains the CPU time of the child that starts the monitor. */
  uint64_t *starters_cpu_time;

  /* For counting_start: where the simulator notes what an exec cuts off. With NULL, on stderr. */
  uint64_t *instructions_at_exec;
};

/* Comes before ledger_start. A failure is told on stderr, and the program goes on unwatched.
 * Returns the journal, which then holds the reason, or NULL if there is none. */
struct journal *monitor_start(const struct plan *plan, const struct monitor_task *task);

/* Tells the monitor to finish, or to give up, and waits for that. Any process may call it. */
void monitor_stop(struct journal *journal, enum journal_state how);

/* Its two steps. They return whether the monitor was still watching, and whether it has ended. */
enum { MONITOR_PATIENCE_SECONDS = 300 };
bool monitor_tell(struct journal *journal, enum journal_state how);
bool monitor_await(struct journal *journal, unsigned seconds);

#endif
