/* Gathers the samples by function, for the report. */
#ifndef PAPIRTS_MONITOR_FUNCTIONS_H
#define PAPIRTS_MONITOR_FUNCTIONS_H

#include "objects.h"

const char *function_name(struct place *place);

/* Fills in the profile's samples, functions and note. Call it once. */
void functions_summarize(struct profile *profile);

#endif
