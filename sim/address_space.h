/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Room for programs that map more, or more often, than Valgrind expects. */
#ifndef SIM_ADDRESS_SPACE_H
#define SIM_ADDRESS_SPACE_H

#include "pub_tool_basics.h"

/* Comes before the core handles a system call of the program's. */
void address_space_note_call(UInt number, const UWord *arguments);

#endif
