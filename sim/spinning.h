/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets a thread that waits in a loop give way to the others. */
#ifndef SIM_SPINNING_H
#define SIM_SPINNING_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* If the block, which starts at `start`, is such a loop, returns one that ends the thread's turn
 * when it goes round. Otherwise returns the block itself. */
IRSB *yield_when_spinning(IRSB *block, Addr start);

#endif
