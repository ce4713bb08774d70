/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The prefetchers. They put nothing in the caches, whose counts are of the program's own accesses.
 * They are asked at a miss how long ago they would have sent for that line. */
#ifndef SIM_TIMING_PREFETCH_H
#define SIM_TIMING_PREFETCH_H

#include "ticks.h"

#define NOT_PREFETCHED ((Ticks)0x3FFFFFFFFFFFFFFFLL)

/* The program has run a prefetch instruction. */
void prefetch_by_program(Addr address, Ticks time);

struct prefetch {
  Ticks sent;       /* when the line was sent for, or NOT_PREFETCHED */
  Bool by_hardware; /* and not by a prefetch instruction */
  Bool enters_page; /* it is the first of its page in a stream that the hardware follows */
};

/* Learns from a miss that `instruction` has at `time`, and tells what was done about that line. */
struct prefetch prefetch_of(Addr instruction, Addr address, Ticks time);

#endif
