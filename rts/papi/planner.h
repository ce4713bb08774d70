/* From the flags to the event plan: which source counts what. */
#ifndef PAPIRTS_PLANNER_H
#define PAPIRTS_PLANNER_H

#include "papi/plan.h"

/* papirts bench announces a simulation once, and sets this so that each papirts run does not. */
#define SIMULATION_ANNOUNCED_VARIABLE "PAPIRTS_SIMULATION_ANNOUNCED"

/* Makes the plan, or gives the cause in `error`. If the events call for simulation and
 * `may_restart` allows it, this restarts the program instead of returning. */
bool planner_make(struct plan *plan, const struct options *options, bool may_restart, char *error);

/* Only the restart, if the events call for one. */
void planner_restart_if_needed(const struct options *options);

/* Finds the source that measures one event alone, as `choice` allows. */
bool planner_measure(const struct plan *plan, struct planned_event *event,
                     enum source_choice choice);

#endif
