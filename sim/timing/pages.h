/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The pages that the program has touched since they were mapped. */
#ifndef SIM_TIMING_PAGES_H
#define SIM_TIMING_PAGES_H

#include "ticks.h"

void pages_init(void);

/* Whether this is the page's first touch. */
Bool pages_touch(Addr address);

/* The pages were given back to the kernel, so the next touch of each is a first again. */
void pages_forget(Addr start, SizeT length);

/* The kernel has moved them to another address, as they are. */
void pages_move(Addr from, Addr to, SizeT length);

#endif
