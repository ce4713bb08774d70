/* Counting a process from outside: one without a known runtime, or one that ended unread. */
#ifndef PAPIRTS_TOTALS_H
#define PAPIRTS_TOTALS_H

#include "ledger/ledger.h"
#include "report/report.h"

#include <sys/resource.h>
#include <sys/types.h>

/* Opens the plan's counters for a process that is about to exec, with its threads and children.
 * Returns whether there are any. */
bool totals_open(struct ledger *ledger, pid_t pid);
void totals_close(struct ledger *ledger);

/* Reads them, and takes the kernel's accounting from `usage`. */
void totals_finish(struct ledger *ledger, const struct rusage *usage);

/* Adds what can still be learnt of a process that has ended unread, and has not been reaped. */
void totals_salvage(struct ledger *ledger, pid_t pid);

/* Where no runtime told the phases apart, none is known: all is in `other`. The note says why, or
 * is NULL if no runtime was found. */
void totals_unsplit(struct report *report, const char *note);

/* Marks totals as partial. */
void totals_lack_children(struct report *report);

#endif
