/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets the timing model see prefetch instructions. VEX works out the address of one and does
 * nothing with it, so its optimiser would drop that. A hint that generates no code keeps the
 * address. */
#ifndef SIM_TIMING_SOFTWARE_PREFETCH_H
#define SIM_TIMING_SOFTWARE_PREFETCH_H

#include "pub_tool_basics.h"

#include "pub_tool_tooliface.h"

/* Adds the hints to a block that is not yet optimised. */
void software_prefetch_mark(IRSB *block);

/* The atom that such a hint holds, or NULL for a hint of VEX's own. */
IRExpr *software_prefetch_address(const IRStmt *hint);

#endif
