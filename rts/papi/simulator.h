/* Getting the program under the simulator, and knowing when it is there. */
#ifndef PAPIRTS_SIMULATOR_H
#define PAPIRTS_SIMULATOR_H

#include "protocol/simulator.h"

#include <stdbool.h>

/* Whether this process runs under the simulator; if so, with which models and caches. */
bool simulator_running(struct sim_setup *setup);

/* NULL if the simulator is installed and can run this program, or else why not, with the remedy. */
const char *simulator_problem(void);

/* Starts the program again under the simulator. Returns only on failure, with errno set. */
void simulator_restart(const struct sim_setup *setup);

#endif
