/* Adding reports up, such as those of a job's ranks. */
#ifndef PAPIRTS_MERGE_H
#define PAPIRTS_MERGE_H

#include "report/report.h"

/* Adds `next` to `sum`, which then points to its strings too. False, with the cause in `error`, if
 * they were not counted in the same way. */
bool report_merge(struct report *sum, const struct report *next, char *error);

#endif
