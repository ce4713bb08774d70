/* From the flags to the event plan: which source counts what. */
#ifndef PAPIRTS_PLANNER_H
#define PAPIRTS_PLANNER_H

#include "papi/plan.h"

/* Whether the flags are valid, and call for a simulator that could run this program and does not
 * yet. If so, `setup` is what to start it with. */
bool planner_needs_restart(const struct options *options, struct sim_setup *setup);

/* Tells the user that the run will be simulated, and why. */
void planner_announce_simulation(const struct options *options);

/* Makes the plan, or gives the cause in `error`. Events that need a restart are refused, with
 * `why_not_restarted`. If that is NULL they are planned as they would be after it, for a caller
 * that plans on behalf of another process. */
bool planner_make(struct plan *plan, const struct options *options, const char *why_not_restarted,
                  char *error);

/* Finds the source that measures one event alone, as `choice` allows. */
bool planner_measure(const struct plan *plan, struct planned_event *event,
                     enum source_choice choice);

#endif
