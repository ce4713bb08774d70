/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the IR by which one block appends to the trace and adds to its counts. */
#ifndef SIM_RECORDER_H
#define SIM_RECORDER_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

#include "trace.h"

struct recorder {
  IRSB *block;
  Int shadow_offset;
  /* Instructions, accesses and other branches since the last commit. */
  ULong pending[SIM_COUNTERS];
  struct cursor {
    IRExpr *value;      /* as last committed */
    IRExpr *first_word; /* its address when the block was entered */
    ULong words, committed_words;
  } cursors[TRACES];
};

static inline IRExpr *constant(ULong value) {
  return IRExpr_Const(IRConst_U64(value));
}

/* Gives an expression a temporary, since instrumented IR must be flat. */
IRExpr *recorder_bind(struct recorder *recorder, IRExpr *expression);

IRExpr *recorder_sum(struct recorder *recorder, ULong addend, IRExpr *atom);

/* Flushes the trace if this buffer is full. Comes before all else that the block records. */
void recorder_make_room(struct recorder *recorder, enum trace trace);

/* Takes its place while sampling, when the countdown also covers the words appended. */
void recorder_check_countdown(struct recorder *recorder);

/* `last` is NULL if no step has run since the block's previous exit. */
void recorder_count_down(struct recorder *recorder, ULong amount, const struct step *last);

void recorder_append(struct recorder *recorder, enum trace trace, IRExpr *word);
void recorder_replace_last(struct recorder *recorder, enum trace trace, IRExpr *word);

/* Counts an access at once, if the guard holds. */
void recorder_count_access_if(struct recorder *recorder, IRExpr *guard);

/* Makes what has been recorded count. Comes before each way out of the block. */
void recorder_commit(struct recorder *recorder);

#endif
