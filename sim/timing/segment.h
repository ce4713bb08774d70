/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the timing model knows of a piece of code, worked out once as that code is translated.
 *
 * A segment is the part of a block from one exit to the next, so it runs as a whole. The model
 * keeps no values, only the time at which each is ready, in a "cell". Arithmetic is folded into
 * formulas, so a segment costs one operation for each access and for each register that it leaves
 * changed. */
#ifndef SIM_TIMING_SEGMENT_H
#define SIM_TIMING_SEGMENT_H

#include "ticks.h"

enum {
  CELL_OF_CONSTANTS, /* always 0 */
  FIRST_INTEGER_CELL,
  FIRST_VECTOR_CELL = FIRST_INTEGER_CELL + 16,
  FLAGS_CELL = FIRST_VECTOR_CELL + 17, /* VEX has one vector register of its own */
  X87_CELL,
  REGISTER_CELLS, /* the cells from here on hold results within a block */
  CELLS = 1024
};

enum { TERMS = 2 };

/* The latest of: each cell's time plus its delay, and the segment's start plus `earliest`. */
struct formula {
  UShort cells[TERMS], delays[TERMS];
  UShort earliest;
};

enum operation_kind { OPERATION_LOAD, OPERATION_STORE, OPERATION_COMPUTE, OPERATION_PREFETCH };

struct operation {
  struct formula inputs; /* a load's address, a store's data, or a result */
  UShort result;         /* a cell */
  UChar kind;
  UChar bytes;        /* of an access */
  Short displacement; /* from the address in its word */
  /* Its word in the trace of accesses, and the one after its run's last; see accesses.c. Both count
   * from the segment's first. A prefetch has its word in the timing trace. */
  UShort word, words_end;
  Short code_offset; /* of its instruction, from the segment's start */
};

struct register_write {
  struct formula value;
  UShort cell;
};

struct segment {
  struct segment *next;      /* of the same block */
  Addr start, end;           /* of its instructions */
  ULong misses_when_fetched; /* see fetch.h; all else is constant */
  struct operation *operations;
  struct register_write *writes;
  UShort operation_count, write_count;
  UShort instructions, stores, fetch_ticks;
  UShort busy_ticks; /* beyond a tick for each instruction, because some unit is overloaded */
  UShort access_words, branch_words, prefetch_words;
  struct formula branch; /* when its branch is decided */
};

#endif
