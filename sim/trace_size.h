/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many words a trace holds; see trace.h. The models size their own lists by it. */
#ifndef SIM_TRACE_SIZE_H
#define SIM_TRACE_SIZE_H

/* A block checks for room only once, at its start, and flushes if a trace has more than TRACE_FULL
 * words. So a buffer needs room beyond that for all that one block can append. */
enum {
  TRACE_FULL = 1024,
  MOST_WORDS_PER_BLOCK = 3072,
  TRACE_WORDS = TRACE_FULL + MOST_WORDS_PER_BLOCK
};

#endif
