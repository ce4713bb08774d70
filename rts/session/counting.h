/* The counting half of a session: from the options to running counters. It runs in the measured
 * process, whether that was linked with papirts or has it preloaded, and holds no writer. */
#ifndef PAPIRTS_COUNTING_H
#define PAPIRTS_COUNTING_H

#include "ledger/ledger.h"
#include "protocol/run_facts.h"
#include "session/monitoring.h"

/* Gives an empty ledger its plan, or the cause in `error`. If the events call for simulation and
 * the options in `allowed` permit it, this restarts the program instead of returning. */
bool counting_plan(struct ledger *ledger, const struct options *options, unsigned allowed,
                   char *error);

/* Starts the monitor if the plan or the task needs one, and then the counters, with the caller in
 * `init`. Returns what monitor_start does, or NULL. */
struct journal *counting_start(struct ledger *ledger, struct run_facts *facts,
                               const struct monitor_task *task);

/* Ends the counting and completes the facts. Otherwise as ledger_stop. */
struct ledger *counting_stop(bool closing);

#endif
