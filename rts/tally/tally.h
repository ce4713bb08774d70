/* From the ledger to the report's events and counts. */
#ifndef PAPIRTS_TALLY_H
#define PAPIRTS_TALLY_H

#include "ledger/ledger.h"
#include "report/report.h"

/* Fills in all but the report's program, host and machine. It points into the ledger's plan. */
void tally(struct ledger *ledger, struct report *report);

#endif
