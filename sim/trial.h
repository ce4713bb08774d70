/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A trial of the program's start; protocol/simulator.h says what it is for. */
#ifndef SIM_TRIAL_H
#define SIM_TRIAL_H

#include "pub_tool_basics.h"

/* Takes the option that asks for a trial. Returns whether the argument was that. */
Bool trial_take_option(const HChar *argument);

/* In a trial, these may end the process. Otherwise they do nothing. */
void trial_before_system_call(UInt number, const UWord *arguments);
void trial_reach(UWord place);

void trial_after_system_call(UInt number, SysRes result);

#endif
