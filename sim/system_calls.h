/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's system calls that Valgrind would refuse, or answer wrongly. */
#ifndef SIM_SYSTEM_CALLS_H
#define SIM_SYSTEM_CALLS_H

#include "pub_tool_basics.h"

/* Comes before the core handles a call of the program's. */
void system_calls_note(UInt number, const UWord *arguments);

#endif
