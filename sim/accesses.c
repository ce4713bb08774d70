/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns loads and stores into trace entries. A run of accesses within one line's length touches at
 * most two lines, so its first, lowest and highest members cause every miss that the whole run
 * would, and leave the caches in the same state. The others are only counted. */
#include "accesses.h"

#include "caches.h"
#include "options.h"

Bool accesses_memory(const IRStmt *statement) {
  switch (statement->tag) {
  case Ist_WrTmp:
    return statement->Ist.WrTmp.data->tag == Iex_Load;
  case Ist_Dirty:
    return statement->Ist.Dirty.details->mFx != Ifx_None;
  case Ist_Store:
  case Ist_StoreG:
  case Ist_LoadG:
  case Ist_CAS:
    return True;
  default:
    return False;
  }
}

void accesses_begin(struct access_finder *finder, struct recorder *recorder,
                    struct step_writer *steps) {
  IRTemp count = (IRTemp)recorder->block->tyenv->types_used;
  *finder = (struct access_finder){.recorder = recorder, .steps = steps};
  finder->temporaries = LibVEX_Alloc(count * sizeof *finder->temporaries);
  for (IRTemp temporary = 0; temporary < count; temporary++)
    finder->temporaries[temporary] = (struct access){.base = temporary};
}

static struct access locate(const struct access_finder *finder, const IRExpr *atom, Int size) {
  struct access access = {.base = IRTemp_INVALID};
  if (atom->tag == Iex_RdTmp)
    access = finder->temporaries[atom->Iex.RdTmp.tmp];
  else
    access.offset = (Long)atom->Iex.Const.con->Ico.U64;
  access.size = size;
  return access;
}

/* Notes that a temporary is another plus a constant, so that accesses through the two can merge. */
static void follow_arithmetic(struct access_finder *finder, IRTemp result, const IRExpr *value) {
  if (value->tag != Iex_Binop || value->Iex.Binop.arg2->tag != Iex_Const)
    return;
  IROp operation = value->Iex.Binop.op;
  if (operation != Iop_Add64 && operation != Iop_Sub64)
    return;
  Long distance = (Long)value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
  /* Small distances only, so that offsets cannot overflow. */
  if (distance != (Int)distance || value->Iex.Binop.arg1->tag != Iex_RdTmp)
    return;
  finder->temporaries[result] = locate(finder, value->Iex.Binop.arg1, 0);
  finder->temporaries[result].offset += operation == Iop_Add64 ? distance : -distance;
}

/* An access's word is this plus the value of its base, which is known only when the code runs. */
static ULong constant_bits(struct access access) {
  return access_size_bits(access.size) + (ULong)access.offset;
}

static IRExpr *trace_word(struct access_finder *finder, struct access access) {
  ULong bits = constant_bits(access);
  if (access.base == IRTemp_INVALID)
    return constant(bits);
  return recorder_sum(finder->recorder, bits, IRExpr_RdTmp(access.base));
}

static void append(struct access_finder *finder, struct access access) {
  recorder_append(finder->recorder, TRACE_ACCESSES, trace_word(finder, access));
}

static Long end_of(struct access access) {
  return (Long)((ULong)access.offset + (ULong)access.size);
}

/* Only where the addresses are constants can we tell now that a run lies in one line. */
static Bool within_known_line(const struct access_finder *finder) {
  ULong differing_bits = (ULong)finder->lowest.offset ^ ((ULong)end_of(finder->highest) - 1);
  return finder->first.base == IRTemp_INVALID && differing_bits < setup.caches[0].line_bytes;
}

void accesses_end_run(struct access_finder *finder) {
  if (!finder->in_run)
    return;
  finder->in_run = False;
  append(finder, finder->first);
  if (within_known_line(finder))
    return;
  if (finder->lowest.offset < finder->first.offset)
    append(finder, finder->lowest);
  if (end_of(finder->highest) > end_of(finder->first))
    append(finder, finder->highest);
}

static Bool extend_run(struct access_finder *finder, struct access access) {
  if (!finder->in_run || access.base != finder->first.base)
    return False;
  struct access lowest = access.offset < finder->lowest.offset ? access : finder->lowest;
  struct access highest = end_of(access) > end_of(finder->highest) ? access : finder->highest;
  if ((ULong)end_of(highest) - (ULong)lowest.offset > (ULong)caches_merge_span())
    return False;
  finder->lowest = lowest;
  finder->highest = highest;
  return True;
}

static void note(struct access_finder *finder, const IRExpr *address, Int size) {
  struct access access = locate(finder, address, size);
  finder->recorder->pending[SIM_L1_ACCESSES] += modelling(SIM_MODEL_L1);
  finder->read_address = NULL;
  if (!extend_run(finder, access)) {
    accesses_end_run(finder);
    finder->in_run = True;
    finder->first = finder->lowest = finder->highest = access;
  }
  steps_add(finder->steps, ACCESS_STEPS, SIM_L1_ACCESSES, TRACE_ACCESSES,
            constant_bits(access) - constant_bits(finder->first));
}

static void note_read(struct access_finder *finder, const IRExpr *address, Int size) {
  note(finder, address, size);
  finder->read_address = address;
  finder->read_size = size;
}

/* An instruction that writes what it has just read makes one access. */
static void note_write(struct access_finder *finder, const IRExpr *address, Int size) {
  if (finder->read_address && finder->read_size == size && eqIRAtom(finder->read_address, address))
    finder->read_address = NULL;
  else
    note(finder, address, size);
}

/* One lane of a masked move or a gather. */
static void note_guarded(struct access_finder *finder, const IRExpr *address, Int size,
                         IRExpr *guard) {
  accesses_end_run(finder);
  finder->read_address = NULL;
  steps_add(finder->steps, ACCESS_STEPS, SIM_L1_ACCESSES, TRACE_ACCESSES, 0);
  IRExpr *word =
      IRExpr_ITE(guard, trace_word(finder, locate(finder, address, size)), constant(NO_ACCESS));
  recorder_append(finder->recorder, TRACE_ACCESSES, recorder_bind(finder->recorder, word));
  if (modelling(SIM_MODEL_L1))
    recorder_count_access_if(finder->recorder, guard);
}

static Int size_of(const struct access_finder *finder, const IRExpr *data) {
  return sizeofIRType(typeOfIRExpr(finder->recorder->block->tyenv, data));
}

/* fxsave and its like. As in Cachegrind, they count as one access of at most a line. */
static void note_helper(struct access_finder *finder, const IRDirty *helper) {
  Int size = VG_MIN(helper->mSize, VG_MIN((Int)setup.caches[0].line_bytes, LARGEST_ACCESS));
  if (helper->mFx != Ifx_None)
    note(finder, helper->mAddr, size);
}

void accesses_visit(struct access_finder *finder, const IRStmt *statement) {
  switch (statement->tag) {
  case Ist_IMark:
    finder->read_address = NULL;
    break;
  case Ist_WrTmp: {
    const IRExpr *value = statement->Ist.WrTmp.data;
    if (value->tag == Iex_Load)
      note_read(finder, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty));
    follow_arithmetic(finder, statement->Ist.WrTmp.tmp, value);
    break;
  }
  case Ist_Store:
    note_write(finder, statement->Ist.Store.addr, size_of(finder, statement->Ist.Store.data));
    break;
  case Ist_CAS: {
    const IRCAS *swap = statement->Ist.CAS.details;
    note(finder, swap->addr, size_of(finder, swap->dataLo) * (swap->dataHi ? 2 : 1));
    break;
  }
  case Ist_LoadG: {
    const IRLoadG *load = statement->Ist.LoadG.details;
    IRType widened, loaded;
    typeOfIRLoadGOp(load->cvt, &widened, &loaded);
    note_guarded(finder, load->addr, sizeofIRType(loaded), load->guard);
    break;
  }
  case Ist_StoreG: {
    const IRStoreG *store = statement->Ist.StoreG.details;
    note_guarded(finder, store->addr, size_of(finder, store->data), store->guard);
    break;
  }
  case Ist_Dirty:
    note_helper(finder, statement->Ist.Dirty.details);
    break;
  default:
    break;
  }
}
