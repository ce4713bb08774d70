/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ending a run that cannot be simulated, so that nobody takes it for the program's failure. */
#ifndef SIM_FAILURE_H
#define SIM_FAILURE_H

#include "pub_tool_basics.h"

/* From now on Valgrind's messages are held back, and shown only if it fails. */
void failure_init(void);

/* The process is about to end by the program's own doing. */
void failure_rule_out(void);

/* Ends the process. The text says why, and completes "the simulator stopped the program: ". */
__attribute__((noreturn, format(printf, 1, 2))) void failure_stop(const HChar *format, ...);

/* Valgrind is about to end the process. Returns only if that is no failure of its own. */
void failure_check_exit(UWord status);

#endif
