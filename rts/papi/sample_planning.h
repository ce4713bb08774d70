/* Decides how the event of --papi-sample is sampled, and how often. */
#ifndef PAPIRTS_SAMPLE_PLANNING_H
#define PAPIRTS_SAMPLE_PLANNING_H

#include "papi/plan.h"

/* Completes plan->sample, once the plan's events have their sources. It fails for a period below
 * the minimum; an event that cannot be sampled here only gets its `problem`. */
bool sample_plan(struct plan *plan, char *error);

#endif
