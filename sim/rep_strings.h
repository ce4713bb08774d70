/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs and counts string instructions with a rep prefix.
 *
 * VEX would run one as a loop, with an instruction and an access for each element. To the CPU it is
 * one instruction that moves whole lines. So VEX's translation is cut off, and a function here does
 * the work. It does one piece at a time, of a line's length, and the instruction then jumps to
 * itself. Between pieces, a signal can arrive and the traces can be flushed. As on the CPU, all the
 * progress is in the program's registers. */
#ifndef SIM_REP_STRINGS_H
#define SIM_REP_STRINGS_H

#include "accesses.h"

/* For each of two operands, the line that a piece starts in, and the one that it ends in. */
enum { MOST_ACCESSES_PER_PIECE = 4 };

/* Ends the block at its first such instruction, of which only the mark is left. */
void rep_strings_cut_block(IRSB *block);

/* Writes the code for one piece, and notes its accesses. Returns the guard that holds if more
 * pieces remain. */
IRExpr *rep_strings_run_piece(struct access_finder *finder, Addr address,
                              struct repeated_string form);

#endif
