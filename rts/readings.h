/* The running counts of the whole process. */
#ifndef PAPIRTS_READINGS_H
#define PAPIRTS_READINGS_H

#include "ledger.h"

/* Under the table's lock, reads every thread and adds its counts to `rows`, a row for each phase.
 * False if a thread could not be read, and only its earlier counts are there. */
bool add_running_process(struct ledger *ledger, uint64_t *rows);

#endif
