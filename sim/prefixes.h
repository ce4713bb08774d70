/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the opcode of an x86-64 instruction. */
#ifndef SIM_PREFIXES_H
#define SIM_PREFIXES_H

#include "pub_tool_basics.h"

enum { LONGEST_INSTRUCTION = 15 };

static inline Bool is_prefix_byte(UChar byte) {
  Bool is_rex = (byte & 0xf0) == 0x40, is_old_segment = (byte & 0xe7) == 0x26;
  return is_rex || is_old_segment || (byte >= 0x64 && byte <= 0x67) || byte == 0xf0 ||
         byte == 0xf2 || byte == 0xf3;
}

static inline const UChar *after_prefixes(const UChar *instruction) {
  const UChar *opcode = instruction;
  while (opcode < instruction + LONGEST_INSTRUCTION - 1 && is_prefix_byte(*opcode))
    opcode++;
  return opcode;
}

#endif
