/* Adding reports up, such as those of a job's ranks. */
#ifndef PAPIRTS_MERGE_H
#define PAPIRTS_MERGE_H

#include "results/reader.h"

/* Adds `next` to the report of `run`, which then points to its strings too. An error says in what
 * way they were not counted alike. */
bool report_merge(struct stored_run *run, const struct report *next, GError **error);

#endif
