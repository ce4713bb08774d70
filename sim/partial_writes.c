/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For an instruction such as setcc, VEX stores one byte of a guest register, and often loads the
 * whole of it next. The host cannot forward a narrow store to a wide load, and stalls. Here the
 * byte is merged into the register's value instead. */
#include "partial_writes.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_libcbase.h"

#include "recorder.h"

enum { REGISTERS = 16, FIRST_REGISTER = offsetof(VexGuestAMD64State, guest_RAX) };

/* REGISTERS or more if the offset is in no integer register. */
static SizeT register_number(Int offset) {
  return (SizeT)(offset - FIRST_REGISTER) / sizeof(ULong);
}

static IRExpr *with_low_byte(struct recorder *recorder, IRExpr *whole, IRExpr *byte) {
  IRExpr *high = recorder_bind(recorder, IRExpr_Binop(Iop_And64, whole, constant(~0xFFULL)));
  IRExpr *low = recorder_bind(recorder, IRExpr_Unop(Iop_8Uto64, byte));
  return recorder_bind(recorder, IRExpr_Binop(Iop_Or64, high, low));
}

static Bool writes_low_byte(const IRSB *block, const IRStmt *statement) {
  return statement->tag == Ist_Put && statement->Ist.Put.offset % (Int)sizeof(ULong) == 0 &&
         typeOfIRExpr(block->tyenv, statement->Ist.Put.data) == Ity_I8;
}

static IRStmt *rewrite_put(struct recorder *recorder, IRExpr **value, IRStmt *put) {
  Int offset = put->Ist.Put.offset;
  IRExpr *data = put->Ist.Put.data;
  if (!writes_low_byte(recorder->block, put)) {
    *value = typeOfIRExpr(recorder->block->tyenv, data) == Ity_I64 ? data : NULL;
    return put;
  }
  IRExpr *whole = *value ? *value : recorder_bind(recorder, IRExpr_Get(offset, Ity_I64));
  *value = with_low_byte(recorder, whole, data);
  return IRStmt_Put(offset, *value);
}

static IRSB *rewrite(const IRSB *original) {
  struct recorder recorder = {.block = deepCopyIRSBExceptStmts(original)};
  IRExpr *values[REGISTERS] = {NULL}; /* as last written, where that is known */
  for (Int index = 0; index < original->stmts_used; index++) {
    IRStmt *statement = original->stmts[index];
    if (statement->tag == Ist_Put) {
      SizeT number = register_number(statement->Ist.Put.offset);
      if (number < REGISTERS)
        statement = rewrite_put(&recorder, &values[number], statement);
    } else if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Get) {
      const IRExpr *get = statement->Ist.WrTmp.data;
      SizeT number = register_number(get->Iex.Get.offset);
      if (number < REGISTERS && values[number] && get->Iex.Get.ty == Ity_I64)
        statement = IRStmt_WrTmp(statement->Ist.WrTmp.tmp, values[number]);
    } else if (statement->tag == Ist_Dirty) {
      VG_(memset)(values, 0, sizeof values);
    }
    addStmtToIRSB(recorder.block, statement);
  }
  return recorder.block;
}

IRSB *widen_partial_writes(IRSB *original) {
  for (Int index = 0; index < original->stmts_used; index++)
    if (writes_low_byte(original, original->stmts[index]))
      return rewrite(original);
  return original;
}
