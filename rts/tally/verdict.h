/* What the counts of a run are worth. All need the ledger's sums, and the report's counts. */
#ifndef PAPIRTS_VERDICT_H
#define PAPIRTS_VERDICT_H

#include "ledger/ledger.h"
#include "report/report.h"

/* Sets an event's status, reason and coverage. */
void verdict_on_event(const struct ledger *ledger, size_t index, struct report *report);

/* Withholds the counts of regions that are worth less than their events' statuses say. */
void verdict_on_regions(const struct ledger *ledger, struct report *report);

/* Adds the warnings. */
void verdict_on_run(const struct ledger *ledger, struct report *report);

#endif
