/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An exec ends the simulation and its counts. This makes sure that somebody hears of them. */
#ifndef SIM_EXEC_H
#define SIM_EXEC_H

#include "pub_tool_basics.h"

/* As SIM_REQUEST_WATCH_EXEC. */
void exec_watch(Bool is_wanted, Addr note);

void exec_before_system_call(UInt number, const UWord *arguments);

#endif
