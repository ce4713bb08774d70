/* The timing model's core, on segments made by hand, with a memory that always takes 300 cycles. */
#include "timing_parts.h"

#include "sim/timing/pipeline.c" /* NOLINT(bugprone-suspicious-include) */

enum { WIDTH = 4, TURNS = 1000, CODE = 0x401000, MISS = 300, REGISTER = FIRST_INTEGER_CELL };

Ticks memory_translate(const struct memory_request *request) {
  return request->started;
}

Ticks memory_fetch(const struct memory_request *request, UInt depth) {
  (void)depth;
  return request->started + ticks_of(MISS);
}

void memory_note_cleared(Addr address) {
  (void)address;
}

Bool pages_touch(Addr address) {
  (void)address;
  return False;
}

void prefetch_by_program(Addr address, Ticks time) {
  (void)address, (void)time;
}

static struct segment *loop;
static struct spending spent;

static void start_loop(UShort instructions) {
  start_machine(WIDTH);
  memset(&core, 0, sizeof core);
  pipeline_init();
  loop = VG_(calloc)("", 1, sizeof *loop);
  *loop = (struct segment){.start = CODE,
                           .end = CODE + 32,
                           .instructions = instructions,
                           .misses_when_fetched = ~0ULL,
                           .branch_words = 1};
  loop->operations = VG_(calloc)("", 1, sizeof *loop->operations);
  loop->writes = VG_(calloc)("", 1, sizeof *loop->writes);
}

static void add_load(UShort address_cell) {
  loop->operations[0] = (struct operation){.inputs = {.cells = {address_cell}},
                                           .result = REGISTER_CELLS,
                                           .kind = OPERATION_LOAD,
                                           .bytes = 8,
                                           .words_end = 1};
  loop->operation_count = loop->access_words = loop->write_count = 1;
  loop->writes[0] = (struct register_write){{.cells = {REGISTER_CELLS}}, REGISTER};
}

/* Each load misses. The result is rounded. */
static Ticks cycles_per_turn(Bool mispredicted) {
  static ULong segments[TURNS], accesses[TURNS];
  static struct miss misses[TURNS + 1] = {[TURNS] = {.word = NO_MORE_MISSES}};
  static UChar outcomes[TURNS];
  for (UInt turn = 0; turn < TURNS; turn++) {
    segments[turn] = (Addr)loop;
    accesses[turn] = BASE + turn * 64ULL;
    misses[turn] = (struct miss){accesses[turn], turn, 3};
    outcomes[turn] = mispredicted;
  }
  pipeline_play(
      &(struct history){segments, segments + TURNS, accesses, 0, misses, misses + TURNS, outcomes},
      &spent);
  Ticks all = spent.issuing + spent.front_end + spent.branches + spent.memory + spent.results;
  return (all + ticks_of(TURNS) / 2) / ticks_of(TURNS);
}

static void independent_instructions_run_at_the_width(void **state) {
  (void)state;
  start_loop(20);
  assert_int_equal(cycles_per_turn(False), 20 / WIDTH);
}

static void a_chain_runs_at_its_latency(void **state) {
  (void)state;
  start_loop(8);
  loop->write_count = 1;
  loop->writes[0] = (struct register_write){{.cells = {REGISTER}, .delays = {9 * WIDTH}}, REGISTER};
  assert_int_equal(cycles_per_turn(False), 9);
  assert_int_equal(spent.memory, 0);
}

static void dependent_misses_add_up(void **state) {
  (void)state;
  start_loop(4);
  add_load(REGISTER);
  assert_int_equal(cycles_per_turn(False), MISS);
  assert_int_equal(spent.results, 0);
}

static void independent_misses_overlap_as_far_as_the_window_reaches(void **state) {
  (void)state;
  start_loop(32);
  add_load(CELL_OF_CONSTANTS);
  assert_int_equal(cycles_per_turn(False), 38); /* 300 for eight, and the last window's wait */
}

static void a_misprediction_waits_for_its_condition_and_then_costs_the_penalty(void **state) {
  (void)state;
  start_loop(4);
  add_load(CELL_OF_CONSTANTS);
  loop->branch.cells[0] = REGISTER_CELLS;
  assert_int_equal(cycles_per_turn(True), MISS + 16);
  assert_int_equal(spent.branches, ticks_of(16) * TURNS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(independent_instructions_run_at_the_width),
      cmocka_unit_test(a_chain_runs_at_its_latency), cmocka_unit_test(dependent_misses_add_up),
      cmocka_unit_test(independent_misses_overlap_as_far_as_the_window_reaches),
      cmocka_unit_test(a_misprediction_waits_for_its_condition_and_then_costs_the_penalty)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
