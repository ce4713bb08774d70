/* The running counts of the whole process. */
#ifndef PAPIRTS_READINGS_H
#define PAPIRTS_READINGS_H

#include "ledger/records.h"

/* Under the table's lock, reads every thread and adds its counts to `rows`, a row for each phase.
 * Returns a bit for each source that could not read some thread just now, and has only its earlier
 * counts there. */
unsigned add_running_process(struct ledger *ledger, uint64_t *rows);

#endif
