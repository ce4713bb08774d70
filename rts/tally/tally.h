/* From a snapshot to the report's events, counts and warnings: a pure function. */
#ifndef PAPIRTS_TALLY_H
#define PAPIRTS_TALLY_H

#include "ledger/snapshot.h"
#include "report/report.h"

/* Fills in all but the program, host, machine and profile of an empty report, which then points
 * into the snapshot. The caller frees its regions. */
void tally(const struct snapshot *snapshot, struct report *report);

/* For a process where no runtime told the phases apart: moves all counts to `other`. */
void tally_totals_only(struct report *report);

/* Makes every count partial that is not worse already. */
void tally_mark_partial(struct report *report, enum reason_code code);

#endif
