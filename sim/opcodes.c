/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Classifies branches by their opcodes. VEX's IR cannot tell: it has exits for rep prefixes, failed
 * atomics and alignment checks, and none for a branch whose outcome it has worked out. */
#include "opcodes.h"

/* Legacy prefixes, and REX. */
static Bool is_prefix(UChar byte) {
  static const UChar legacy[] = {0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65, 0x66, 0x67, 0xF0, 0xF2, 0xF3};
  for (SizeT index = 0; index < sizeof legacy; index++)
    if (byte == legacy[index])
      return True;
  return (byte & 0xF0) == 0x40;
}

/* Patterns of the two bytes after the prefixes. */
static const struct {
  UShort mask, value;
  enum branch_kind kind;
} branches[] = {
    {0xF000, 0x7000, CONDITIONAL_BRANCH}, /* jcc, short */
    {0xFFF0, 0x0F80, CONDITIONAL_BRANCH}, /* jcc, near */
    {0xFC00, 0xE000, CONDITIONAL_BRANCH}, /* loop, jrcxz */
    {0xFF30, 0xFF10, INDIRECT_BRANCH},    /* call */
    {0xFF30, 0xFF20, INDIRECT_BRANCH},    /* jmp */
    {0xFE00, 0xE800, OTHER_BRANCH},       /* call, jmp near */
    {0xFF00, 0xEB00, OTHER_BRANCH},       /* jmp, short */
    {0xFE00, 0xC200, OTHER_BRANCH},       /* ret */
};

enum branch_kind branch_kind_at(Addr address, UInt length) {
  const UChar *byte = (const UChar *)address; /* NOLINT(performance-no-int-to-ptr) */
  const UChar *end = byte + length;
  while (byte < end && is_prefix(*byte))
    byte++;
  if (byte == end)
    return NOT_A_BRANCH;
  Int opcode = byte[0] << 8 | (byte + 1 < end ? byte[1] : 0);
  for (SizeT index = 0; index < sizeof branches / sizeof *branches; index++)
    if ((opcode & branches[index].mask) == branches[index].value)
      return branches[index].kind;
  return NOT_A_BRANCH;
}
