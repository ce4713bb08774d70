/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A queue of bounded length whose entries leave in order: the window of instructions in flight, or
 * the buffer of stores. Only entries that are slow enough to fill it need be noted. */
#ifndef SIM_TIMING_WINDOW_H
#define SIM_TIMING_WINDOW_H

#include "ticks.h"

enum { MOST_BLOCKERS = 2048 }; /* more than the longest window */

struct window {
  Long length, entered;
  Long full_at; /* the first blocker's limit */
  Ticks last_leaves;
  ULong first, end;
  struct blocker {
    Long limit; /* no entry beyond this number can enter before the blocker leaves */
    Ticks leaves;
  } blockers[MOST_BLOCKERS];
};

#define NEVER_FULL 0x7FFFFFFFFFFFFFFFLL

static inline void window_init(struct window *window, ULong length) {
  window->length = (Long)length;
  window->entered = window->last_leaves = 0;
  window->first = window->end = 0;
  window->full_at = NEVER_FULL;
}

/* The entries that entered last cannot leave before this time. */
static ALWAYS_INLINE void window_block(struct window *window, Ticks leaves) {
  if (leaves <= window->last_leaves)
    return;
  window->last_leaves = leaves;
  Long limit = window->entered + window->length;
  if (window->end > window->first &&
      window->blockers[(window->end - 1) % MOST_BLOCKERS].limit == limit)
    window->end--;
  window->blockers[window->end++ % MOST_BLOCKERS] = (struct blocker){limit, leaves};
  window->full_at = lesser(window->full_at, limit);
}

/* Returns when there is room for `count` more, which are waiting from `now`. */
static ALWAYS_INLINE Ticks window_enter(struct window *window, Long count, Ticks now) {
  window->entered += count;
  while (UNLIKELY(window->entered >= window->full_at)) {
    now = later(now, window->blockers[window->first++ % MOST_BLOCKERS].leaves);
    window->full_at = window->first == window->end
                          ? NEVER_FULL
                          : window->blockers[window->first % MOST_BLOCKERS].limit;
  }
  return now;
}

#endif
