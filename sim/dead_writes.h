/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Removes writes to guest registers that nothing will read. */
#ifndef SIM_DEAD_WRITES_H
#define SIM_DEAD_WRITES_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

void drop_dead_writes(IRSB *block, Addr address);

#endif
