/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The data caches and the data TLB. */
#ifndef SIM_CACHES_H
#define SIM_CACHES_H

#include "pub_tool_basics.h"

/* An access is one word: the address, with the size less 8 in the signed top byte. So the commonest
 * access is its bare address. */
enum { ACCESS_SIZE_SHIFT = 56, USUAL_ACCESS = 8, LARGEST_ACCESS = 128 };

/* An address that no program can use. It stands for a lane that a mask left out. */
#define NO_ACCESS (1ULL << 55)

static inline ULong access_size_bits(Int size) {
  return (ULong)(size - USUAL_ACCESS) << ACCESS_SIZE_SHIFT;
}

void caches_init(void);

/* Plays accesses through the models, and counts their misses. Borrows accesses[count]. */
void caches_replay(ULong *accesses, SizeT count);

/* Consecutive accesses within this many bytes touch at most two lines, in different sets. */
Long caches_merge_span(void);

#endif
