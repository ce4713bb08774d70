/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind's SSE and AVX arithmetic always rounds to nearest. Few programs ask for anything else,
 * so nothing is done until one does. Then all code is translated again, and while another mode is
 * set, each operation is repeated by a helper that sets that mode in the CPU.
 *
 * Valgrind also ignores a request to flush subnormal numbers to zero, which every program built
 * with -ffast-math makes. Few of those ever meet such a number, so they run on until one does. */
#include "rounding.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_vki.h"

#include "failure.h"

#define REGISTER(name) ((Int)offsetof(VexGuestAMD64State, name))

extern VexControl vex_control;

static Bool mode_has_changed, wants_flushing;

enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE, SQUARE_ROOT, OPERATIONS };

static const struct shape {
  IROp names[OPERATIONS];
  Int lane_bytes, lanes;
} shapes[] = {
#define NAMES(suffix)                                                                              \
  { Iop_Add##suffix, Iop_Sub##suffix, Iop_Mul##suffix, Iop_Div##suffix, Iop_Sqrt##suffix }
    {NAMES(32F0x4), 4, 1}, {NAMES(32Fx4), 4, 4}, {NAMES(32Fx8), 4, 8}, {NAMES(F64), 8, 1},
    {NAMES(64F0x2), 8, 1}, {NAMES(64Fx2), 8, 2}, {NAMES(64Fx4), 8, 4}};

/* These do not round, but they too take a subnormal operand for zero if the program asks. */
static const struct comparisons {
  IROp names[5];
  Int lane_bytes, lanes;
} comparisons[] = {
#define COMPARISONS(suffix)                                                                        \
  { Iop_Min##suffix, Iop_Max##suffix, Iop_CmpEQ##suffix, Iop_CmpLT##suffix, Iop_CmpLE##suffix }
    {COMPARISONS(32F0x4), 4, 1}, {COMPARISONS(32Fx4), 4, 4}, {{Iop_Min32Fx8, Iop_Max32Fx8}, 4, 8},
    {COMPARISONS(64F0x2), 8, 1}, {COMPARISONS(64Fx2), 8, 2}, {{Iop_Min64Fx4, Iop_Max64Fx4}, 8, 4}};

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

void refuse_floating_point_traps(void) {
  failure_stop("it turns on traps for floating-point exceptions, which Valgrind never raises");
}

/* Returns whether all code must be translated again. */
static ULong note_ignored_request(UWord note) {
  if (note == EmWarn_X86_sseExns || note == EmWarn_X86_x87exns)
    refuse_floating_point_traps();
  if (wants_flushing || (note != EmWarn_X86_fz && note != EmWarn_X86_daz))
    return False;
  wants_flushing = True;
  return True;
}

static void refuse_subnormal(UWord lane_bytes, UWord lanes) {
  for (UWord lane = 0; lane < lanes; lane++)
    if (lane_bytes == 4 ? __builtin_fpclassify(0, 0, 0, 1, 0, scratch.result.singles[lane])
                        : __builtin_fpclassify(0, 0, 0, 1, 0, scratch.result.doubles[lane]))
      failure_stop("it met a subnormal number, and Valgrind cannot flush those to zero as the "
                   "program asked. Build it and its libraries without -ffast-math");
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

static void translate_again_if(IRSB *block, IRExpr *condition, const IRStmt *exit) {
  addStmtToIRSB(block, IRStmt_Put(REGISTER(guest_CMSTART), mkIRExpr_HWord(VKI_PAGE_SIZE)));
  addStmtToIRSB(block, IRStmt_Put(REGISTER(guest_CMLEN), mkIRExpr_HWord(1UL << 56)));
  addStmtToIRSB(block,
                IRStmt_Exit(condition, Ijk_InvalICache, exit->Ist.Exit.dst, exit->Ist.Exit.offsIP));
}

/* Valgrind takes that exit if it ignores a part of the setting, and leaves a note of which. */
static IRExpr *watch_ignored_request(IRSB *block, const IRStmt *exit) {
  IRExpr *note = bind(block, IRExpr_Get(REGISTER(guest_EMNOTE), Ity_I32));
  IRTemp answer = newIRTemp(block->tyenv, Ity_I64);
  IRDirty *call =
      unsafeIRDirty_1_N(answer, 0, "ignored", __extension__(void *) note_ignored_request,
                        mkIRExprVec_1(bind(block, IRExpr_Unop(Iop_32Uto64, note))));
  call->guard = exit->Ist.Exit.guard;
  addStmtToIRSB(block, IRStmt_Dirty(call));
  return bind(block, IRExpr_Binop(Iop_CmpEQ64, IRExpr_RdTmp(answer), mkIRExpr_HWord(True)));
}

IRSB *watch_rounding_mode(IRSB *block) {
  Bool sets_mode = False;
  for (Int index = 0; index < block->stmts_used; index++)
    sets_mode |= follows_setting_of_mode(block->stmts[index]);
  if (!sets_mode)
    return block;
  IRSB *watching = deepCopyIRSBExceptStmts(block);
  for (Int index = 0; index < block->stmts_used; index++) {
    IRStmt *statement = block->stmts[index];
    if (follows_setting_of_mode(statement)) {
      IRExpr *starts_flushing = watch_ignored_request(watching, statement);
      if (!mode_has_changed)
        translate_again_if(
            watching, call_if_directed(watching, note_change, mkIRExprVec_0())->guard, statement);
      translate_again_if(watching, starts_flushing, statement);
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

static void check_normal(IRSB *block, IRExpr *value, Int lane_bytes, Int lanes) {
  store(block, &scratch.result, value);
  IRDirty *call = unsafeIRDirty_0_N(
      0, "subnormal", __extension__(void *) refuse_subnormal,
      mkIRExprVec_2(mkIRExpr_HWord((HWord)lane_bytes), mkIRExpr_HWord((HWord)lanes)));
  call->mFx = Ifx_Read;
  call->mAddr = mkIRExpr_HWord((HWord)&scratch);
  call->mSize = sizeof scratch;
  addStmtToIRSB(block, IRStmt_Dirty(call));
}

/* Checks the operands and the result of arithmetic. Valgrind does conversions and
 * fused operations on single numbers, so each of those is checked too. */
static void check_all_normal(IRSB *block, IRTemp result, const IRExpr *value) {
  IRExpr *operands[2] = {NULL, NULL};
  IROp name = take_apart(block->tyenv, value, operands);
  IRType type = typeOfIRTemp(block->tyenv, result);
  if (type == Ity_F32 || type == Ity_F64) {
    check_normal(block, IRExpr_RdTmp(result), sizeofIRType(type), 1);
    return;
  }
  for (const struct shape *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes; shape++)
    for (enum operation operation = 0; operation < OPERATIONS; operation++)
      if (shape->names[operation] == name) {
        check_normal(block, operands[0], shape->lane_bytes, shape->lanes);
        check_normal(block, operands[1], shape->lane_bytes, shape->lanes);
        check_normal(block, IRExpr_RdTmp(result), shape->lane_bytes, shape->lanes);
      }
  for (SizeT row = 0; row < sizeof comparisons / sizeof *comparisons; row++)
    for (SizeT i = 0; i < sizeof comparisons->names / sizeof name; i++)
      for (Int side = 0; comparisons[row].names[i] == name && side < 2; side++)
        check_normal(block, operands[side], comparisons[row].lane_bytes, comparisons[row].lanes);
}

IRSB *obey_rounding_mode(IRSB *block) {
  if (!mode_has_changed && !wants_flushing)
    return block;
  IRSB *obeying = deepCopyIRSBExceptStmts(block);
  for (Int index = 0; index < block->stmts_used; index++) {
    IRStmt *original = block->stmts[index], *statement = original;
    if (mode_has_changed && statement->tag == Ist_WrTmp)
      statement = IRStmt_WrTmp(statement->Ist.WrTmp.tmp,
                               rounded_rightly(obeying, statement->Ist.WrTmp.data));
    addStmtToIRSB(obeying, statement);
    if (wants_flushing && original->tag == Ist_WrTmp)
      check_all_normal(obeying, original->Ist.WrTmp.tmp, original->Ist.WrTmp.data);
  }
  return obeying;
}
