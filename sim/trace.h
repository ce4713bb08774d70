/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where generated code leaves its work for the models. It appends accesses and branches to buffers,
 * which are replayed when one fills and whenever the thread stops running. That is much cheaper
 * than a call per event, around which VEX spills its registers even if the call is skipped. */
#ifndef SIM_TRACE_H
#define SIM_TRACE_H

#include "pub_tool_basics.h"

#include "protocol/simulator.h"

enum trace { TRACE_ACCESSES, TRACE_CONDITIONAL, TRACE_INDIRECT, TRACES };

/* A block starts with at most TRACE_FULL words in a buffer that it uses. */
enum { TRACE_FULL = 1024, TRACE_BLOCK_MOST = 3072, TRACE_WORDS = TRACE_FULL + TRACE_BLOCK_MOST };

/* Linked below 4 GiB, like all of the tool. */
extern ULong trace_buffers[TRACES][TRACE_WORDS];

/* A cursor has the address of its buffer's next word in its low half. Two 16-bit counts ride above
 * that, so that most blocks update one register only: instructions, and the trace's rider. Each
 * word appended may add RIDERS_PER_WORD to either, which cannot overflow before the buffer does. */
enum { INSTRUCTIONS_SHIFT = 32, RIDER_SHIFT = 48, RIDERS_PER_WORD = 0xFFFF / TRACE_WORDS };

static inline enum sim_counter trace_rider(enum trace trace) {
  return trace == TRACE_ACCESSES ? SIM_L1_ACCESSES : SIM_OTHER_BRANCHES;
}

/* Lives at the start of the running thread's first shadow register area, where generated code
 * reaches it in one instruction. */
struct trace_registers {
  ULong cursors[TRACES];
  ULong instructions, accesses, other_branches; /* those that found no ride */
  /* Only while sampling. A block that finds the countdown run out has the trace flushed. */
  Long countdown;
  const struct step *last_step;
};

/* Is called at each flush, and with no words when a thread starts running. It must play all the
 * words, and returns the next countdown. */
typedef Long trace_player(ThreadId thread, const SizeT words[TRACES], const struct step *last);
void trace_init(trace_player *player);

/* Plays words through the models of their trace. There must be room for one more after them. */
void trace_play(enum trace trace, ULong *words, SizeT count);

/* Called by generated code: replays and empties the buffers. */
void trace_flush(void);

#endif
