/* The reports of a launch, from the shared memory. */
#ifndef PAPIRTS_RUN_REPORTS_H
#define PAPIRTS_RUN_REPORTS_H

#include "preload/launch.h"

/* Refuses, before anything runs, a file that cannot be written. */
void reports_check(const struct options *options, char **argv);

/* After that check: whether a report goes to the descriptor's file, under whatever name. */
bool reports_go_to(int descriptor);

/* `slot` is NULL for a process that was counted from outside; `signal` is 0 unless one ended it. */
void report_process(const struct options *options, struct ledger *ledger, struct slot *slot,
                    char **argv, pid_t pid, int signal);

void report_child(const struct launch *launch, struct slot *slot, pid_t pid);

/* The name for a child's file: the pattern if it holds %p, or else with -%p before its extension.
 * The caller frees. */
char *pattern_for_children(const char *pattern);

#endif
