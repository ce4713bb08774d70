/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind runs one thread at a time, for 100,000 blocks. A thread that spins until another writes
 * to memory would waste them all, and have them counted. A block spins if it jumps to its own start
 * and passes nothing to its next round: then only someone else can end the loop. */
#include "spinning.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_libcbase.h"

#define REGISTER(name) ((Int)offsetof(VexGuestAMD64State, name))

/* A round's own state is the registers, and after them the stack near the frame pointer, where
 * unoptimized code keeps its temporary values. */
enum {
  FRAME_REACH = 512,
  FRAME = sizeof(VexGuestAMD64State) + FRAME_REACH,
  STATE_BYTES = FRAME + FRAME_REACH,
  MOST_TEMPORARIES = 1024
};

struct round {
  enum __attribute__((packed)) { UNTOUCHED, INHERITED, WRITTEN } bytes[STATE_BYTES];
  struct temporary {
    Bool is_from_memory;
    Short frame_place; /* the index in `bytes` that it points to, or 0 */
  } temporaries[MOST_TEMPORARIES];
  Bool makes_progress;
};

static struct temporary about(const struct round *round, const IRExpr *atom) {
  return atom->tag == Iex_RdTmp ? round->temporaries[atom->Iex.RdTmp.tmp] : (struct temporary){0};
}

static void read_state(struct round *round, Int place, IRType type) {
  for (Int byte = place; byte < place + sizeofIRType(type); byte++)
    if (round->bytes[byte] == UNTOUCHED)
      round->bytes[byte] = INHERITED;
}

static void write_state(struct round *round, Int place, IRType type) {
  for (Int byte = place; byte < place + sizeofIRType(type); byte++) {
    round->makes_progress |= round->bytes[byte] == INHERITED;
    round->bytes[byte] = WRITTEN;
  }
}

static Short frame_place_of_sum(const struct round *round, const IRExpr *sum) {
  enum { WIDEST_ACCESS = 32 };
  if (sum->Iex.Binop.op != Iop_Add64 || sum->Iex.Binop.arg2->tag != Iex_Const ||
      about(round, sum->Iex.Binop.arg1).frame_place != FRAME)
    return 0;
  Long offset = (Long)sum->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
  return (Short)(offset >= -FRAME_REACH && offset < FRAME_REACH - WIDEST_ACCESS ? FRAME + offset
                                                                                : 0);
}

static struct temporary evaluate(struct round *round, const IRExpr *value) {
  switch (value->tag) {
  case Iex_Const:
  case Iex_RdTmp:
    return about(round, value);
  case Iex_Get:
    read_state(round, value->Iex.Get.offset, value->Iex.Get.ty);
    return (struct temporary){False, value->Iex.Get.offset == REGISTER(guest_RBP) ? FRAME : 0};
  case Iex_Load:
    if (about(round, value->Iex.Load.addr).frame_place)
      read_state(round, about(round, value->Iex.Load.addr).frame_place, value->Iex.Load.ty);
    return (struct temporary){True, 0};
  case Iex_Unop:
    return (struct temporary){about(round, value->Iex.Unop.arg).is_from_memory, 0};
  case Iex_Binop:
    return (struct temporary){about(round, value->Iex.Binop.arg1).is_from_memory ||
                                  about(round, value->Iex.Binop.arg2).is_from_memory,
                              frame_place_of_sum(round, value)};
  default:
    return (struct temporary){True, 0};
  }
}

/* To store the same value at the same address in each round, as a lock does, is no progress. */
static void store(struct round *round, const IRExpr *address, const IRExpr *data, IRType type) {
  if (about(round, address).frame_place)
    write_state(round, about(round, address).frame_place, type);
  else
    round->makes_progress |=
        about(round, address).is_from_memory || about(round, data).is_from_memory;
}

static void follow(struct round *round, const IRTypeEnv *types, const IRStmt *statement) {
  switch (statement->tag) {
  case Ist_WrTmp:
    round->temporaries[statement->Ist.WrTmp.tmp] = evaluate(round, statement->Ist.WrTmp.data);
    break;
  case Ist_Put:
    if (statement->Ist.Put.offset < (Int)sizeof(VexGuestAMD64State)) /* the rest are the tool's */
      write_state(round, statement->Ist.Put.offset, typeOfIRExpr(types, statement->Ist.Put.data));
    break;
  case Ist_Store:
    store(round, statement->Ist.Store.addr, statement->Ist.Store.data,
          typeOfIRExpr(types, statement->Ist.Store.data));
    break;
  case Ist_CAS: {
    const IRCAS *swap = statement->Ist.CAS.details;
    round->temporaries[swap->oldLo].is_from_memory = True;
    round->makes_progress |= swap->dataHi || about(round, swap->addr).is_from_memory ||
                             about(round, swap->dataLo).is_from_memory;
    break;
  }
  case Ist_NoOp:
  case Ist_IMark:
  case Ist_AbiHint:
  case Ist_MBE:
  case Ist_Exit:
    break;
  default:
    round->makes_progress = True;
  }
}

static Bool makes_progress(const IRSB *block) {
  static struct round round;
  if (block->tyenv->types_used > MOST_TEMPORARIES)
    return True;
  VG_(memset)(&round, 0, sizeof round);
  for (Int index = 0; index < block->stmts_used && !round.makes_progress; index++)
    follow(&round, block->tyenv, block->stmts[index]);
  return round.makes_progress;
}

static IRExpr *bind(IRSB *block, IRExpr *value) {
  IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));
  addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
  return IRExpr_RdTmp(temporary);
}

/* Each block first counts this register down, and the thread's turn ends when it passes 0. */
static void end_turn_if(IRSB *block, IRExpr *guard) {
  IRExpr *blocks_left = bind(block, IRExpr_Get(REGISTER(host_EvC_COUNTER), Ity_I32));
  IRExpr *chosen = bind(block, IRExpr_ITE(guard, IRExpr_Const(IRConst_U32(0)), blocks_left));
  addStmtToIRSB(block, IRStmt_Put(REGISTER(host_EvC_COUNTER), chosen));
}

IRSB *yield_when_spinning(IRSB *block, Addr start) {
  if (block->stmts_used == 0 || block->next->tag != Iex_Const || block->jumpkind != Ijk_Boring)
    return block;
  Int last = block->stmts_used - 1;
  while (last > 0 && block->stmts[last]->tag != Ist_Exit && block->stmts[last]->tag != Ist_IMark)
    last--;
  const IRStmt *branch = block->stmts[last];
  Bool loops_at_end = block->next->Iex.Const.con->Ico.U64 == start;
  Bool loops_at_branch = branch->tag == Ist_Exit && branch->Ist.Exit.dst->Ico.U64 == start;
  if (!(loops_at_end || loops_at_branch) || makes_progress(block))
    return block;
  IRSB *yielding = deepCopyIRSBExceptStmts(block);
  for (Int index = 0; index < block->stmts_used; index++) {
    if (index == last && loops_at_branch)
      end_turn_if(yielding, branch->Ist.Exit.guard);
    addStmtToIRSB(yielding, block->stmts[index]);
  }
  if (loops_at_end)
    addStmtToIRSB(yielding, IRStmt_Put(REGISTER(host_EvC_COUNTER), IRExpr_Const(IRConst_U32(0))));
  return yielding;
}
