/* What the rest of the core does with regions that are open. These use the counts as last charged.
 */
#ifndef PAPIRTS_REGIONS_H
#define PAPIRTS_REGIONS_H

#include "ledger.h"

/* Stops (`sign` 1) or restarts (-1) the counting in a held record's regions, or under the table's
 * lock in the regions of the whole process. */
void regions_suspend_thread(struct ledger *ledger, struct thread_record *record, int sign);
void regions_suspend_process(struct ledger *ledger, int sign);

/* Ends the regions that a thread, or at the very end anyone, has left open. */
void regions_leave_all(struct ledger *ledger, struct thread_record *record);
void regions_leave_everywhere(struct ledger *ledger);

#endif
