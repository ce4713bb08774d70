/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The algebra of ready times, which has only "the later of" and "plus a delay". */
#include "formulas.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

enum { LONGEST_DELAY = 0xFFFF };

Bool formulas_agree(const struct formula *one, const struct formula *other) {
  return one->cells[0] == other->cells[0] && one->cells[1] == other->cells[1] &&
         one->delays[0] == other->delays[0] && one->delays[1] == other->delays[1];
}

struct formula formula_delayed(struct formula formula, Ticks delay) {
  for (Int term = 0; term < TERMS; term++)
    if (formula.cells[term] != CELL_OF_CONSTANTS)
      formula.delays[term] = (UShort)lesser(formula.delays[term] + delay, LONGEST_DELAY);
  formula.earliest = (UShort)lesser(formula.earliest + delay, LONGEST_DELAY);
  return formula;
}

void draft_begin(struct draft *draft) {
  draft->head = (struct segment){.misses_when_fetched = ~0ULL};
  for (UShort cell = 0; cell < (UShort)REGISTER_CELLS; cell++)
    draft->registers[cell] = formula_of_cell(cell);
}

struct operation *draft_add(struct draft *draft, enum operation_kind kind, struct formula inputs) {
  tl_assert(draft->head.operation_count < MOST_OPERATIONS);
  struct operation *operation = &draft->operations[draft->head.operation_count++];
  UShort result = (UShort)(REGISTER_CELLS + draft->results++ % (CELLS - REGISTER_CELLS));
  *operation = (struct operation){.inputs = inputs, .result = result, .kind = (UChar)kind};
  return operation;
}

static Bool add_term(struct formula *formula, UShort cell, UShort delay) {
  for (Int term = 0; term < TERMS && cell != CELL_OF_CONSTANTS; term++)
    if (formula->cells[term] == cell || formula->cells[term] == CELL_OF_CONSTANTS) {
      formula->cells[term] = cell;
      formula->delays[term] = VG_MAX(formula->delays[term], delay);
      return True;
    }
  return cell == CELL_OF_CONSTANTS;
}

static struct formula worked_out(struct draft *draft, struct formula formula) {
  return formula_of_cell(draft_add(draft, OPERATION_COMPUTE, formula)->result);
}

struct formula draft_join(struct draft *draft, struct formula one, struct formula other) {
  for (Int term = 0; term < TERMS; term++)
    if (!add_term(&one, other.cells[term], other.delays[term])) {
      one = worked_out(draft, one);
      add_term(&one, other.cells[term], other.delays[term]);
    }
  one.earliest = VG_MAX(one.earliest, other.earliest);
  return one;
}

static Bool is_read_by_another(const struct register_write *writes, Int count, Int index) {
  for (Int other = 0; other < count; other++)
    for (Int term = 0; term < TERMS; term++)
      if (other != index && writes[other].value.cells[term] == writes[index].cell)
        return True;
  return False;
}

/* Every formula means the registers as they were at the segment's start. So a register is written
 * only after those that read it. Where some read each other, one is worked out beforehand. */
static UShort order_writes(struct draft *draft, struct register_write *ordered) {
  struct register_write waiting[REGISTER_CELLS];
  Int count = 0;
  for (UShort cell = FIRST_INTEGER_CELL; cell < (UShort)REGISTER_CELLS; cell++) {
    struct formula unchanged = formula_of_cell(cell);
    if (!formulas_agree(&draft->registers[cell], &unchanged))
      waiting[count++] = (struct register_write){draft->registers[cell], cell};
  }
  UShort done = 0;
  for (Int next_to_work_out = 0; count > 0;) {
    Int index = 0;
    while (index < count && is_read_by_another(waiting, count, index))
      index++;
    if (index < count) {
      ordered[done++] = waiting[index];
      waiting[index] = waiting[--count];
      next_to_work_out = 0;
    } else {
      struct formula *value = &waiting[next_to_work_out++].value;
      *value = worked_out(draft, *value);
    }
  }
  return done;
}

static void find_ends_of_runs(struct draft *draft) {
  UShort end = draft->head.access_words, following = end;
  for (Int index = draft->head.operation_count - 1; index >= 0; index--) {
    struct operation *operation = &draft->operations[index];
    if (operation->kind != OPERATION_LOAD && operation->kind != OPERATION_STORE)
      continue;
    if (operation->word != following)
      end = following;
    following = operation->word;
    operation->words_end = end;
  }
}

struct segment *draft_finish(struct draft *draft) {
  struct register_write writes[REGISTER_CELLS];
  draft->head.write_count = order_writes(draft, writes);
  find_ends_of_runs(draft);
  SizeT operation_bytes = draft->head.operation_count * sizeof(struct operation);
  SizeT write_bytes = draft->head.write_count * sizeof *writes;
  struct segment *segment =
      VG_(malloc)("papirts.segment", sizeof *segment + operation_bytes + write_bytes);
  *segment = draft->head;
  segment->operations = (struct operation *)(segment + 1);
  segment->writes = (struct register_write *)(segment->operations + segment->operation_count);
  VG_(memcpy)(segment->operations, draft->operations, operation_bytes);
  VG_(memcpy)(segment->writes, writes, write_bytes);
  return segment;
}
