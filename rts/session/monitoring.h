/* Starting the monitor for this process, and getting its results. */
#ifndef PAPIRTS_MONITORING_H
#define PAPIRTS_MONITORING_H

#include "ledger/ledger.h"
#include "protocol/journal.h"
#include "report/report.h"

#include <sys/types.h>

bool monitor_is_wanted(const struct options *options);

struct monitor_task {
  const char *program, *folder; /* for the names of the files */
  const char *profile_file, *trace_file;
  bool is_split; /* there is a host, so the phases mean something */
  const char *kind_label;
  const char *kind_names[MAX_KINDS]; /* NULL or empty: its number */

  /* Empty shared memory, and where in which file it is; that descriptor gets closed. With a NULL
   * journal, one is made. */
  struct journal *journal;
  int descriptor;
  off_t offset;
};

/* Comes before threads_start. A failure is told on stderr, and the program goes on unwatched.
 * Returns the journal, which then holds the reason, or NULL if there is none. */
struct journal *monitor_start(struct ledger *ledger, const struct monitor_task *task);

/* Tells the monitor to finish, or to give up, and waits for that. Any process may call it. */
void monitor_stop(struct journal *journal, enum journal_state how);

/* Gives a report the profile and the warnings of a monitor that has been stopped. */
void monitor_report(struct journal *journal, struct report *report);

#endif
