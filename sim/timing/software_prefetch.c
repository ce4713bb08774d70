/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The address of a prefetch is the last value that its instruction computes. */
#include "software_prefetch.h"

#include "../prefixes.h"

/* VEX's own hints give the length of the stack's red zone. */
enum { LENGTH_IN_OUR_HINTS = 1 };

static Bool is_prefetch(const IRStmt *mark) {
  if (mark->Ist.IMark.len < 3)
    return False;
  const UChar *opcode = after_prefixes((const UChar *)mark->Ist.IMark.addr);
  return opcode[0] == 0x0F && (opcode[1] == 0x18 || opcode[1] == 0x0D) && opcode[2] >> 6 != 3 &&
         (opcode[2] >> 3 & 7) < 4;
}

static void insert(IRSB *block, Int place, IRStmt *statement) {
  addStmtToIRSB(block, statement);
  for (Int index = block->stmts_used - 1; index > place; index--)
    block->stmts[index] = block->stmts[index - 1];
  block->stmts[place] = statement;
}

void software_prefetch_mark(IRSB *block) {
  Int last_value = -1;
  for (Int index = block->stmts_used - 1; index >= 0; index--) {
    const IRStmt *statement = block->stmts[index];
    if (statement->tag == Ist_WrTmp && last_value < 0 &&
        typeOfIRTemp(block->tyenv, statement->Ist.WrTmp.tmp) == Ity_I64 &&
        !(statement->Ist.WrTmp.data->tag == Iex_Get &&
          statement->Ist.WrTmp.data->Iex.Get.offset == block->offsIP))
      last_value = index;
    if (statement->tag != Ist_IMark)
      continue;
    if (last_value >= 0 && is_prefetch(statement)) {
      IRExpr *address = IRExpr_RdTmp(block->stmts[last_value]->Ist.WrTmp.tmp);
      insert(block, last_value + 1, IRStmt_AbiHint(address, LENGTH_IN_OUR_HINTS, address));
    }
    last_value = -1;
  }
}

IRExpr *software_prefetch_address(const IRStmt *hint) {
  return hint->Ist.AbiHint.len == LENGTH_IN_OUR_HINTS ? hint->Ist.AbiHint.base : NULL;
}
