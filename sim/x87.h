/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the program's x87 instructions, those of `long double`, with all their 80 bits. */
#ifndef SIM_X87_H
#define SIM_X87_H

#include "pub_tool_basics.h"

#include "libvex_guest_amd64.h"

/* An instruction is its opcode, 0xd8 to 0xdf, followed by its ModRM byte. */
static inline UInt x87_opcode(UWord instruction) {
  return (UInt)instruction >> 8;
}

static inline UInt x87_extension(UWord instruction) {
  return instruction >> 3 & 7;
}

static inline Bool x87_has_operand(UWord instruction) {
  return (instruction & 0xc0) != 0xc0;
}

/* Of an instruction with an operand in memory. It is 0 for those that move the unit's state. */
static inline Int x87_operand_bytes(UWord instruction) {
  static const UChar bytes[8][8] = {{4, 4, 4, 4, 4, 4, 4, 4}, {4, 0, 4, 4, 0, 2, 0, 2},
                                    {4, 4, 4, 4, 4, 4, 4, 4}, {4, 4, 4, 4, 0, 10, 0, 10},
                                    {8, 8, 8, 8, 8, 8, 8, 8}, {8, 8, 8, 8, 0, 0, 0, 0},
                                    {2, 2, 2, 2, 2, 2, 2, 2}, {2, 2, 2, 2, 10, 8, 10, 8}};
  return bytes[x87_opcode(instruction) & 7][x87_extension(instruction)];
}

static inline Bool x87_writes_operand(UWord instruction) {
  UInt extension = x87_extension(instruction);
  return x87_opcode(instruction) & 1 && extension != 0 && extension != 4 && extension != 5;
}

static inline Bool x87_is_conditional_move(UWord instruction) {
  return (instruction & 0xfee0) == 0xdac0;
}

/* Generated code calls this. It returns the CPU's flags, which only fcomi and its like set. */
ULong x87_run(VexGuestAMD64State *state, UWord instruction, void *operand);

#endif
