/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's limits on resources, as it would have them natively. */
#ifndef SIM_RESOURCE_LIMITS_H
#define SIM_RESOURCE_LIMITS_H

#include "pub_tool_basics.h"

/* Reads the limit on descriptors into `old`, and sets it from `wanted`. Either is an address in the
 * program, or 0. Returns an errno, or 0. */
UWord limits_exchange_for_descriptors(Addr wanted, Addr old);

/* Gives the kernel the limits that were only pretended, for the program that is executed next. */
void limits_hand_on(void);

#endif
