/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands around VEX's optimiser, which sees each block before the tool does, and keeps it from
 * hiding what the CPU would do. rep_strings.h has another such case.
 *
 * The optimiser drops a load whose value is not used, although the CPU makes that access, and can
 * miss or fault on it. A block that loses a load is optimised again, with each loaded value
 * "pinned": written to a made-up register of its own. Afterwards the pins are taken out, but for
 * those that alone keep a load alive. Few blocks need this, and pinning all would be slower. */
#include "libvex_guest_amd64.h"
#include "pub_tool_basics.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_options.h"
#include "pub_tool_tooliface.h"

#include "options.h"
#include "rep_strings.h"
#include "timing/software_prefetch.h"

/* Offsets among a thread's registers. The pins that stay write to the second set of spare ones,
 * which nothing reads. The optimiser takes offsets of up to 16 bits. */
enum {
  UNREAD_REGISTER = 2 * sizeof(VexGuestAMD64State),
  FIRST_PIN = 3 * sizeof(VexGuestAMD64State),
  PINS_END = 1 << 16
};

/* VEX's own, which its headers for tools leave out. */
extern VexControl vex_control;
extern void do_deadcode_BB(IRSB *block);

/* The link puts `optimise` in place of VEX's function. The block is already flat: each load is a
 * statement of its own. */
typedef IRSB *optimiser(IRSB *block, void *specialiser, void *needs_precision,
                        VexRegisterUpdates updates, Addr address, VexArch architecture);
optimiser vex_optimise __asm__("__real_do_iropt_BB");
optimiser optimise __asm__("__wrap_do_iropt_BB");

/* The optimiser asserts this of each block. Like the other checks of the IR, it is left to the
 * simulator that the tests build. */
Bool assume_flat(void) __asm__("__wrap_isFlatIRSB");
Bool assume_flat(void) {
  return True;
}

static Bool is_load(const IRStmt *statement) {
  return statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load;
}

static Bool is_pin(const IRStmt *statement) {
  return statement->tag == Ist_Put && statement->Ist.Put.offset >= FIRST_PIN;
}

/* A block that shares its statements with another, but has its own list of them. */
static IRSB *shallow_copy(const IRSB *block) {
  IRSB *copy = LibVEX_Alloc(sizeof *copy);
  *copy = *block;
  copy->stmts_size = block->stmts_used;
  copy->stmts = LibVEX_Alloc((SizeT)block->stmts_used * sizeof(IRStmt *));
  for (Int index = 0; index < block->stmts_used; index++)
    copy->stmts[index] = block->stmts[index];
  return copy;
}

struct census {
  Int instructions, loads, exits;
};

static struct census census_of(const IRSB *block) {
  struct census census = {0};
  for (Int index = 0; index < block->stmts_used; index++) {
    census.instructions += block->stmts[index]->tag == Ist_IMark;
    census.loads += is_load(block->stmts[index]);
    census.exits += block->stmts[index]->tag == Ist_Exit;
  }
  return census;
}

/* The optimiser may have unrolled the block into several copies of itself. */
static Bool keeps_loads(struct census before, struct census after) {
  if (before.loads == 0 || before.instructions == 0)
    return True;
  Int copies = after.instructions / before.instructions;
  return after.instructions == copies * before.instructions && after.loads == copies * before.loads;
}

static void pin_loads(IRSB *block) {
  IRStmt **statements = block->stmts;
  Int count = block->stmts_used, pin = FIRST_PIN;
  block->stmts_size = 2 * count + 1;
  block->stmts = LibVEX_Alloc((SizeT)block->stmts_size * sizeof(IRStmt *));
  block->stmts_used = 0;
  for (Int index = 0; index < count; index++) {
    IRStmt *statement = statements[index];
    if (statement->tag != Ist_NoOp)
      block->stmts[block->stmts_used++] = statement;
    if (is_load(statement)) {
      block->stmts[block->stmts_used++] = IRStmt_Put(pin, IRExpr_RdTmp(statement->Ist.WrTmp.tmp));
      pin += sizeofIRType(statement->Ist.WrTmp.data->Iex.Load.ty);
    }
  }
  tl_assert(pin < PINS_END);
}

/* A copy of the block without pins shows which loads are unused: VEX removes those from it. */
static void unpin_used_loads(IRSB *block) {
  IRSB *trial = shallow_copy(block);
  for (Int index = 0; index < block->stmts_used; index++)
    if (is_pin(trial->stmts[index]))
      trial->stmts[index] = IRStmt_NoOp();
  do_deadcode_BB(trial);
  Bool last_load_is_used = True;
  for (Int index = 0; index < block->stmts_used; index++) {
    IRStmt *statement = block->stmts[index];
    if (is_load(statement))
      last_load_is_used = is_load(trial->stmts[index]);
    else if (is_pin(statement))
      block->stmts[index] =
          last_load_is_used ? IRStmt_NoOp() : IRStmt_Put(UNREAD_REGISTER, statement->Ist.Put.data);
  }
}

static Bool divides(const IRSB *block) {
  for (Int index = 0; index < block->stmts_used; index++) {
    const IRStmt *statement = block->stmts[index];
    if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.data->tag != Iex_Binop)
      continue;
    IROp operation = statement->Ist.WrTmp.data->Iex.Binop.op;
    if (operation == Iop_DivModU64to32 || operation == Iop_DivModS64to32 ||
        operation == Iop_DivModU128to64 || operation == Iop_DivModS128to64)
      return True;
  }
  return False;
}

IRSB *optimise(IRSB *block, void *specialiser, void *needs_precision, VexRegisterUpdates updates,
               Addr address, VexArch architecture) {
  rep_strings_cut_block(block);
  if (modelling(SIM_MODEL_TIMING))
    software_prefetch_mark(block);
  /* A handler of SIGFPE needs the registers as they are at a division. Valgrind's setting for that
   * reaches only code from files, and not code made at run time. */
  if (updates < VG_(clo_px_file_backed) && divides(block))
    updates = VG_(clo_px_file_backed);
  struct census before = census_of(block);
  IRSB *plain = vex_optimise(shallow_copy(block), specialiser, needs_precision, updates, address,
                             architecture);
  if (keeps_loads(before, census_of(plain)))
    return plain;
  pin_loads(block);
  /* If a loop with no exit were unrolled, each turn's pins would replace those of the last. */
  Int unrolling = vex_control.iropt_unroll_thresh;
  vex_control.iropt_unroll_thresh = before.exits > 0 ? unrolling : 0;
  block = vex_optimise(block, specialiser, needs_precision, updates, address, architecture);
  vex_control.iropt_unroll_thresh = unrolling;
  unpin_used_loads(block);
  return block;
}
