/* SPDX-License-Identifier: GPL-2.0-or-later */
/* While sampling, each block has a list of its steps: the instructions, accesses or branches that
 * can cause a sampled event, at most one each. With it, a block that has run can be played through
 * the models one step at a time. */
#ifndef SIM_STEPS_H
#define SIM_STEPS_H

#include "recorder.h"

enum step_kind { NO_STEPS, INSTRUCTION_STEPS, ACCESS_STEPS, BRANCH_STEPS };

struct step {
  Addr instruction;
  ULong addend;         /* turns its word of the trace into an access that was merged with that */
  UShort number;        /* in the block, from 0 */
  UShort word;          /* counted from the block's first */
  UShort words[TRACES]; /* all that the block has appended, if it is left after this step */
  UChar trace, counter; /* where it has a word, and what it adds 1 to; or TRACES, SIM_COUNTERS */
};

struct step_registers {
  ULong stack_pointer, frame_pointer;
};

void steps_init(void);

/* All code must be translated again after this. It is never undone, as blocks with steps and blocks
 * without cannot share a trace. `one_per_word`: a word of the trace causes one event at most, even
 * if it stands for many steps. */
void steps_choose(enum step_kind kind, Bool one_per_word, Bool with_registers);
Bool steps_are_wanted(void);

struct step_writer {
  struct recorder *recorder;
  const VexGuestLayout *layout;
  struct step *steps; /* NULL if there is no sampling */
  Addr instruction;
  IRExpr *stack_pointer, *frame_pointer; /* at its start */
  UShort count, committed;
  ULong committed_words[TRACES];
};

/* Comes before all that the block records. `entry` is its address before any redirection. */
void steps_begin(struct step_writer *writer, Addr entry, SizeT most);

void steps_begin_instruction(struct step_writer *writer, Addr address);

/* Notes a step of the current instruction, if that is the chosen kind. Its word is the next one of
 * its trace. */
void steps_add(struct step_writer *writer, enum step_kind kind, enum sim_counter counter,
               enum trace trace, ULong addend);

/* Counts the steps down. Comes with each recorder_commit. */
void steps_commit(struct step_writer *writer);

/* Finds where the block of `last`, the latest step to have run, begins in traces of `words`. */
void steps_find_block(const struct step *last, const SizeT words[TRACES], SizeT starts[TRACES]);

/* Takes what that block's steps added out of the counts, so that each can be played in turn. */
void steps_take_back(const struct step *last, const SizeT starts[TRACES]);
void steps_play(const struct step *step, const SizeT starts[TRACES]);

/* As they were before the step, if it is of the last block. */
const struct step_registers *steps_registers(const struct step *step);

#endif
