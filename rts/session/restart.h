/* Starting the program again, under the simulator. */
#ifndef PAPIRTS_RESTART_H
#define PAPIRTS_RESTART_H

#include "flags/options.h"

/* Keeps the arguments for a restart, and hides the traces of one. It runs as a constructor, and
 * whatever comes earlier than that calls it first. */
void restart_undo(int argc, char **argv);

/* Does not return if the planner needs a restart and that succeeds. Returns why it failed, or NULL
 * if none was tried. */
const char *restart_if_needed(const struct options *options);

/* Whether the planner needs a restart, and the program may act on something outside itself on its
 * way to `place`. A child process tries that way under the simulator, which lets no such act
 * through. */
bool restart_repeats_an_effect(const struct options *options, enum sim_trial_goal place);

/* The restart itself. Returns only on failure, with errno set. */
void restart_under_simulator(const struct sim_setup *setup);

#endif
