/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When the data of a miss arrives. caches.c decides what misses, and this what it costs. */
#ifndef SIM_TIMING_MEMORY_H
#define SIM_TIMING_MEMORY_H

#include "ticks.h"

struct memory_request {
  Addr instruction, address;
  Ticks issued;      /* when the instruction entered the window */
  Ticks started;     /* when its address was known */
  Ticks translation; /* how long it then waited for its page */
};

void memory_init(void);

/* After a miss in the first-level TLB: when the page is known. */
Ticks memory_translate(const struct memory_request *request);

/* After a miss in `depth` levels of cache, from 1 to 3: when the data is there. */
Ticks memory_fetch(const struct memory_request *request, UInt depth);

/* The kernel has just cleared this page, and so left it in the second level. */
void memory_note_cleared(Addr address);

#endif
