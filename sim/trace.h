/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where generated code leaves its work for the models. It appends accesses and branches to buffers,
 * which are replayed when one fills and whenever the thread stops running. That is much cheaper
 * than a call per event, around which VEX spills its registers even if the call is skipped. */
#ifndef SIM_TRACE_H
#define SIM_TRACE_H

#include "pub_tool_basics.h"

enum trace { TRACE_ACCESSES, TRACE_CONDITIONAL, TRACE_INDIRECT, TRACES };

/* A block starts with at most TRACE_FULL words in a buffer that it uses. */
enum { TRACE_FULL = 1024, TRACE_BLOCK_MOST = 3072, TRACE_WORDS = TRACE_FULL + TRACE_BLOCK_MOST };

extern ULong trace_buffers[TRACES][TRACE_WORDS];

/* Lives at the start of the running thread's first shadow register area, where generated code
 * reaches it in one instruction. All is zero when a thread starts to run. */
struct trace_registers {
  ULong bytes_used[TRACES];
  ULong instructions, accesses, other_branches;
};

void trace_init(void);

/* Called by generated code: replays and empties the buffers. */
void trace_flush(void);

#endif
