/* What the reader of a report must be warned of. Both need the report's counts and statuses. */
#ifndef PAPIRTS_TALLY_WARNINGS_H
#define PAPIRTS_TALLY_WARNINGS_H

#include "ledger/snapshot.h"
#include "report/report.h"

/* Takes out the counts of regions that are worth less than their events' statuses say. */
void withhold_flawed_regions(const struct snapshot *snapshot, struct report *report);

void warn_about_run(const struct snapshot *snapshot, struct report *report);

#endif
