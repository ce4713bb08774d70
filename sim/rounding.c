/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind's SSE and AVX arithmetic always rounds to nearest. Few programs ask for anything else,
 * so nothing is done until one does. Then all code is translated again, and while another mode is
 * set, each operation is repeated by a helper that sets that mode in the CPU. */
#include "rounding.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_vki.h"

#include "failure.h"

#define REGISTER(name) ((Int)offsetof(VexGuestAMD64State, name))

extern VexControl vex_control;

static Bool mode_has_changed;

enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE, SQUARE_ROOT, OPERATIONS };

static const struct shape {
  IROp names[OPERATIONS];
  Int lane_bytes, lanes;
} shapes[] = {
#define NAMES(suffix)                                                                              \
  { Iop_Add##suffix, Iop_Sub##suffix, Iop_Mul##suffix, Iop_Div##suffix, Iop_Sqrt##suffix }
    {NAMES(32F0x4), 4, 1}, {NAMES(32Fx4), 4, 4}, {NAMES(32Fx8), 4, 8}, {NAMES(F64), 8, 1},
    {NAMES(64F0x2), 8, 1}, {NAMES(64Fx2), 8, 2}, {NAMES(64Fx4), 8, 4}};

/* Generated code and the helper pass values through this. Only one thread runs at a time. */
static volatile struct {
  union {
    float singles[8];
    double doubles[4];
  } operands[2], result;
} scratch;

#define COMPUTE(operation, lane, root)                                                             \
  do {                                                                                             \
    __auto_type first = scratch.operands[0].lane;                                                  \
    __auto_type second = scratch.operands[1].lane;                                                 \
    if ((operation) == SQUARE_ROOT)                                                                \
      __asm__ volatile(root " %0, %0" : "+x"(first));                                              \
    scratch.result.lane = (operation) == ADD        ? first + second                               \
                          : (operation) == SUBTRACT ? first - second                               \
                          : (operation) == MULTIPLY ? first * second                               \
                          : (operation) == DIVIDE   ? first / second                               \
                                                    : first;                                         \
  } while (0)

static void set_mode_in_cpu(UWord mode) {
  enum { ALL_MASKED = 0x1f80, MODE_SHIFT = 13 };
  UInt control = ALL_MASKED | (UInt)mode << MODE_SHIFT;
  __asm__ volatile("ldmxcsr %0" : : "m"(control) : "memory");
}

static void compute(const struct shape *shape, UWord operation, UWord mode) {
  set_mode_in_cpu(mode);
  for (Int lane = 0; lane < shape->lanes; lane++)
    if (shape->lane_bytes == 4)
      COMPUTE(operation, singles[lane], "sqrtss");
    else
      COMPUTE(operation, doubles[lane], "sqrtsd");
  set_mode_in_cpu(Irrm_NEAREST);
}

/* Valgrind may negate the result of one, which would turn the direction round. */
static void refuse_fused_operation(void) {
  failure_stop("Valgrind cannot round a fused multiply-add in the direction that fesetround chose. "
               "Build the program with -ffp-contract=off");
}

static void note_change(void) {
  mode_has_changed = True;
  vex_control.iropt_level = 1; /* or equal operations under different modes would be merged */
}

static IRExpr *bind(IRSB *block, IRExpr *value) {
  IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));
  addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
  return IRExpr_RdTmp(temporary);
}

static IRExpr *current_mode(IRSB *block) {
  return bind(block, IRExpr_Get(REGISTER(guest_SSEROUND), Ity_I64));
}

/* Calls a helper unless the mode is to round to nearest. */
static IRDirty *call_if_directed(IRSB *block, void (*helper)(void), IRExpr **arguments) {
  IRDirty *call = unsafeIRDirty_0_N(0, "rounding", __extension__(void *) helper, arguments);
  call->guard =
      bind(block, IRExpr_Binop(Iop_CmpNE64, current_mode(block), mkIRExpr_HWord(Irrm_NEAREST)));
  addStmtToIRSB(block, IRStmt_Dirty(call));
  return call;
}

/* Valgrind's code for ldmxcsr ends with an exit of this kind, to the next instruction. */
static Bool follows_setting_of_mode(const IRStmt *statement) {
  return statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_EmWarn;
}

IRSB *watch_rounding_mode(IRSB *block) {
  Bool sets_mode = False;
  for (Int index = 0; index < block->stmts_used; index++)
    sets_mode |= follows_setting_of_mode(block->stmts[index]);
  if (!sets_mode || mode_has_changed)
    return block;
  IRSB *watching = deepCopyIRSBExceptStmts(block);
  for (Int index = 0; index < block->stmts_used; index++) {
    IRStmt *statement = block->stmts[index];
    if (follows_setting_of_mode(statement)) { /* leaves so that all translations are discarded */
      IRExpr *is_directed = call_if_directed(watching, note_change, mkIRExprVec_0())->guard;
      addStmtToIRSB(watching, IRStmt_Put(REGISTER(guest_CMSTART), mkIRExpr_HWord(VKI_PAGE_SIZE)));
      addStmtToIRSB(watching, IRStmt_Put(REGISTER(guest_CMLEN), mkIRExpr_HWord(1UL << 56)));
      addStmtToIRSB(watching, IRStmt_Exit(is_directed, Ijk_InvalICache, statement->Ist.Exit.dst,
                                          statement->Ist.Exit.offsIP));
    }
    addStmtToIRSB(watching, statement);
  }
  return watching;
}

/* Finds the operator, and the operands but for a leading rounding mode, which Valgrind ignores. */
static IROp take_apart(const IRTypeEnv *types, const IRExpr *value, IRExpr *operands[2]) {
  switch (value->tag) {
  case Iex_Unop:
    operands[0] = operands[1] = value->Iex.Unop.arg;
    return value->Iex.Unop.op;
  case Iex_Binop:
    operands[1] = value->Iex.Binop.arg2;
    operands[0] =
        typeOfIRExpr(types, value->Iex.Binop.arg1) == Ity_I32 ? operands[1] : value->Iex.Binop.arg1;
    return value->Iex.Binop.op;
  case Iex_Triop:
    operands[0] = value->Iex.Triop.details->arg2;
    operands[1] = value->Iex.Triop.details->arg3;
    return value->Iex.Triop.details->op;
  case Iex_Qop:
    return value->Iex.Qop.details->op;
  default:
    return Iop_INVALID;
  }
}

static void store(IRSB *block, const volatile void *place, IRExpr *value) {
  addStmtToIRSB(block, IRStmt_Store(Iend_LE, mkIRExpr_HWord((HWord)place), value));
}

static IRExpr *recomputed(IRSB *block, IRExpr *value, IRExpr *operands[2],
                          const struct shape *shape, enum operation operation) {
  store(block, &scratch.operands[0], operands[0]);
  store(block, &scratch.operands[1], operands[1]);
  store(block, &scratch.result, bind(block, value));
  IRDirty *call = call_if_directed(
      block, (void (*)(void))compute,
      mkIRExprVec_3(mkIRExpr_HWord((HWord)shape), mkIRExpr_HWord(operation), current_mode(block)));
  call->mFx = Ifx_Modify;
  call->mAddr = mkIRExpr_HWord((HWord)&scratch);
  call->mSize = sizeof scratch;
  return IRExpr_Load(Iend_LE, typeOfIRExpr(block->tyenv, value),
                     mkIRExpr_HWord((HWord)&scratch.result));
}

static IRExpr *rounded_rightly(IRSB *block, IRExpr *value) {
  IRExpr *operands[2] = {NULL, NULL};
  IROp name = take_apart(block->tyenv, value, operands);
  if (name == Iop_MAddF32 || name == Iop_MAddF64)
    call_if_directed(block, refuse_fused_operation, mkIRExprVec_0());
  for (const struct shape *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes; shape++)
    for (enum operation operation = 0; operation < OPERATIONS; operation++)
      if (shape->names[operation] == name)
        return recomputed(block, value, operands, shape, operation);
  return value;
}

IRSB *obey_rounding_mode(IRSB *block) {
  if (!mode_has_changed)
    return block;
  IRSB *obeying = deepCopyIRSBExceptStmts(block);
  for (Int index = 0; index < block->stmts_used; index++) {
    IRStmt *statement = block->stmts[index];
    if (statement->tag == Ist_WrTmp)
      statement = IRStmt_WrTmp(statement->Ist.WrTmp.tmp,
                               rounded_rightly(obeying, statement->Ist.WrTmp.data));
    addStmtToIRSB(obeying, statement);
  }
  return obeying;
}
