/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saves time by dropping stores that nothing reads. Before each exit, VEX stores the instruction
 * pointer and four words that describe the condition flags. But the exit sets the instruction
 * pointer itself, and the code that it leads to nearly always overwrites the flags. */
#include "dead_writes.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_options.h"

#include "opcodes.h"

enum { FLAG_WORDS = 4, FLAGS = (1 << FLAG_WORDS) - 1, INSTRUCTION_POINTER = 1 << FLAG_WORDS };

/* The bit that stands for a guest register, or 0 if it is not one of those above. */
static UInt register_at(Int offset) {
  SizeT word = ((SizeT)offset - offsetof(VexGuestAMD64State, guest_CC_OP)) / sizeof(ULong);
  if (offset == offsetof(VexGuestAMD64State, guest_RIP))
    return INSTRUCTION_POINTER;
  return word < FLAG_WORDS ? 1U << word : 0;
}

static UInt needed_after(const NSegment *code, IRJumpKind kind, const IRConst *target) {
  Bool plain = target && (kind == Ijk_Boring || kind == Ijk_Call);
  return plain && overwrites_flags(target->Ico.U64, code->start, code->end) ? 0 : FLAGS;
}

void drop_dead_writes(IRSB *block, Addr address) {
  /* The code looked at must not change, and no fault handler may be there to see the registers. */
  const NSegment *code = VG_(am_find_nsegment)(address);
  if (!code || code->kind != SkFileC || code->hasW || !code->hasR ||
      VG_(clo_px_file_backed) != VexRegUpdSpAtMemAccess)
    return;
  /* Going backwards, `needed` has the registers that may be read before they are next written. */
  UInt needed = needed_after(code, block->jumpkind,
                             block->next->tag == Iex_Const ? block->next->Iex.Const.con : NULL);
  for (Int index = block->stmts_used - 1; index >= 0; index--) {
    const IRStmt *statement = block->stmts[index];
    if (statement->tag == Ist_Put) {
      UInt written = register_at(statement->Ist.Put.offset);
      if (written & ~needed)
        block->stmts[index] = IRStmt_NoOp();
      needed &= ~written;
    } else if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Get) {
      needed |= register_at(statement->Ist.WrTmp.data->Iex.Get.offset);
    } else if (statement->tag == Ist_Exit) {
      needed |= needed_after(code, statement->Ist.Exit.jk, statement->Ist.Exit.dst);
    } else if (statement->tag == Ist_Dirty) {
      needed = FLAGS | INSTRUCTION_POINTER;
    }
  }
}
