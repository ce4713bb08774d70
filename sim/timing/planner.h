/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a block's IR as it is translated, and plans its segments. All that the generated code does
 * for the timing model is to append each segment's address to the timing trace. */
#ifndef SIM_TIMING_PLANNER_H
#define SIM_TIMING_PLANNER_H

#include "../recorder.h"
#include "formulas.h"
#include "latencies.h"

struct planner {
  struct recorder *recorder;
  struct draft draft;
  struct planned_block *block;
  struct value *temporaries;
  IRTemp temporary_count;
  ULong words_before[TRACES]; /* that the block had appended at the segment's start */
  UShort placed;              /* operations up to here know their words */
  UInt busy_half_cycles[UNITS], serial_cycles;
  IRExpr *prefetched[64];
  struct {
    Addr address;
    UInt number;     /* in the block, from 1 */
    UInt units_used; /* a bit for each */
  } instruction;
};

void planner_init(void);

/* Frees the segments of a block, whose address before any redirection was `entry`. */
void planner_discard(Addr entry);

void planner_begin(struct planner *planner, struct recorder *recorder, Addr entry);

/* Is shown each statement after accesses.c has seen it. `is_register_only` says that its loads and
 * stores are not the program's. */
void planner_visit(struct planner *planner, const IRStmt *statement, Bool is_register_only);

/* The loads and stores seen since the last call are one access, at this displacement from the next
 * word of the trace. */
void planner_place_access(struct planner *planner, Long displacement, Int bytes, Bool writes);

/* The block runs a piece of a rep instruction, or has run its last. */
void planner_add_string_piece(struct planner *planner);
void planner_end_string(struct planner *planner);

/* Ends a segment, after its last word is appended and before recorder_commit. `decider` is the atom
 * that decides where the code goes on. */
void planner_end_segment(struct planner *planner, const IRExpr *decider, Bool is_last);

#endif
