/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Spares the host a stall after a write to a part of a guest register. */
#ifndef SIM_PARTIAL_WRITES_H
#define SIM_PARTIAL_WRITES_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* Returns a block with the same effect that writes no integer register's low byte alone. */
IRSB *widen_partial_writes(IRSB *original);

#endif
