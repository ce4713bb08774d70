/* What a sum of reports says of where its counts come from. */
#ifndef PAPIRTS_MERGE_ORIGIN_H
#define PAPIRTS_MERGE_ORIGIN_H

#include "results/reader.h"

/* Leaves in the sum's program, machine and facts only what holds for `next` too. */
void merge_origin(struct stored_run *sum, const struct report *next);

#endif
