/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A block reads each trace register once, appends at constant offsets from it, and writes it back
 * once per exit. */
#include "recorder.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_machine.h"

IRExpr *recorder_bind(struct recorder *recorder, IRExpr *expression) {
  IRTypeEnv *types = recorder->block->tyenv;
  IRTemp temporary = newIRTemp(types, typeOfIRExpr(types, expression));
  addStmtToIRSB(recorder->block, IRStmt_WrTmp(temporary, expression));
  return IRExpr_RdTmp(temporary);
}

IRExpr *recorder_sum(struct recorder *recorder, ULong addend, IRExpr *atom) {
  return recorder_bind(recorder, IRExpr_Binop(Iop_Add64, atom, constant(addend)));
}

static Int offset_of(const struct recorder *recorder, UInt word) {
  return recorder->shadow_offset + (Int)(word * sizeof(ULong));
}

static IRExpr *get(struct recorder *recorder, UInt word) {
  return recorder_bind(recorder, IRExpr_Get(offset_of(recorder, word), Ity_I64));
}

static IRExpr *value_at_entry(struct recorder *recorder, UInt word) {
  if (!recorder->at_entry[word])
    recorder->at_entry[word] = get(recorder, word);
  return recorder->at_entry[word];
}

void recorder_make_room(struct recorder *recorder, enum trace trace) {
  IRDirty *flush =
      unsafeIRDirty_0_N(0, "trace_flush", VG_(fnptr_to_fnentry)(trace_flush), mkIRExprVec_0());
  flush->guard =
      recorder_bind(recorder, IRExpr_Binop(Iop_CmpLT64U, constant(TRACE_FULL * sizeof(ULong)),
                                           get(recorder, trace)));
  flush->nFxState = 1;
  flush->fxState[0].fx = Ifx_Modify;
  flush->fxState[0].offset = (UShort)recorder->shadow_offset;
  flush->fxState[0].size = sizeof(struct trace_registers);
  flush->fxState[0].nRepeats = 0;
  flush->fxState[0].repeatLen = 0;
  addStmtToIRSB(recorder->block, IRStmt_Dirty(flush));
}

void recorder_replace_last(struct recorder *recorder, enum trace trace, IRExpr *word) {
  ULong place = (Addr)trace_buffers[trace] + recorder->added.bytes_used[trace] - sizeof(ULong);
  IRExpr *address = recorder_sum(recorder, place, value_at_entry(recorder, trace));
  addStmtToIRSB(recorder->block, IRStmt_Store(Iend_LE, address, word));
}

void recorder_append(struct recorder *recorder, enum trace trace, IRExpr *word) {
  recorder->added.bytes_used[trace] += sizeof(ULong);
  tl_assert(recorder->added.bytes_used[trace] <= TRACE_BLOCK_MOST * sizeof(ULong));
  recorder_replace_last(recorder, trace, word);
}

void recorder_commit(struct recorder *recorder) {
  for (UInt word = 0; word < TRACE_REGISTERS; word++) {
    ULong added = recorder->added_words[word];
    if (added == recorder->committed[word])
      continue;
    IRExpr *sum = recorder_sum(recorder, added, value_at_entry(recorder, word));
    addStmtToIRSB(recorder->block, IRStmt_Put(offset_of(recorder, word), sum));
    recorder->committed[word] = added;
  }
}

static void take_back_unless(struct recorder *recorder, IRExpr *guard, UInt word, ULong amount) {
  IRExpr *kept = value_at_entry(recorder, word);
  IRExpr *reduced = recorder_sum(recorder, -amount, kept);
  recorder->at_entry[word] = recorder_bind(recorder, IRExpr_ITE(guard, kept, reduced));
}

void recorder_append_access_if(struct recorder *recorder, IRExpr *guard, IRExpr *word) {
  recorder_append(recorder, TRACE_ACCESSES, word);
  recorder->added.accesses++;
  take_back_unless(recorder, guard, TRACE_ACCESSES, sizeof(ULong));
  take_back_unless(recorder, guard, offsetof(struct trace_registers, accesses) / sizeof(ULong), 1);
}
