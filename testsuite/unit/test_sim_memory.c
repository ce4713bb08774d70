/* What the timing model makes a miss cost, with a prefetcher that says what each test wants. */
#include "timing_parts.h"

#include "sim/timing/memory.c" /* NOLINT(bugprone-suspicious-include) */
#include "sim/timing/pages.c"  /* NOLINT(bugprone-suspicious-include) */

#define PAGE 4096ULL

static struct prefetch answer;

struct prefetch prefetch_of(Addr instruction, Addr address, Ticks time) {
  (void)instruction, (void)address, (void)time;
  return answer;
}

static int start_empty(void **state) {
  (void)state;
  start_machine(1);
  memset(&memory, 0, sizeof memory);
  memory_init();
  pages_init();
  answer = (struct prefetch){.sent = NOT_PREFETCHED};
  return 0;
}

static Ticks wait_for(Addr address, UInt depth, Ticks now) {
  return memory_fetch(&(struct memory_request){0, address, now, now, 0}, depth) - now;
}

static Ticks wait_for_page(Addr address, Ticks now) {
  return memory_translate(&(struct memory_request){0, address, now, now, 0}) - now;
}

static void a_lone_miss_takes_the_latency_of_its_level(void **state) {
  (void)state;
  assert_int_equal(wait_for(BASE, 1, 1000), 14);
  assert_int_equal(wait_for(BASE, 2, 2000), 50);
  assert_int_equal(wait_for(BASE, 3, 3000), 300);
}

static void ten_misses_overlap_and_a_hundred_take_ten_times_as_long(void **state) {
  (void)state;
  for (Int miss = 1; miss <= 100; miss++)
    assert_int_equal(wait_for(BASE, 3, 0), miss <= 10 ? 300 : miss * 30);
}

static void prefetched_lines_come_at_the_bandwidth_of_memory(void **state) {
  (void)state;
  answer = (struct prefetch){.by_hardware = True};
  for (Int miss = 1; miss <= 100; miss++)
    assert_int_equal(wait_for(BASE, 3, 1000), miss * 8);
}

static void a_walk_is_shorter_for_a_neighbouring_page(void **state) {
  (void)state;
  assert_int_equal(wait_for_page(BASE, 1000), 100);
  assert_int_equal(wait_for_page(BASE + PAGE, 2000), 40);
  assert_int_equal(wait_for_page(BASE, 3000), 7);
}

static void a_stream_loses_its_time_at_a_new_page_with_the_walk(void **state) {
  (void)state;
  answer = (struct prefetch){.by_hardware = True, .enters_page = True};
  assert_int_equal(wait_for(BASE, 3, 1000), 240 - 40);
}

static void a_cleared_line_is_in_the_second_level_once(void **state) {
  (void)state;
  memory_note_cleared(BASE);
  assert_int_equal(wait_for(BASE + 128, 3, 1000), 14);
  assert_int_equal(wait_for(BASE + 128, 3, 2000), 300);
}

static void neighbours_evict_a_line_of_the_last_level_that_lies_unused(void **state) {
  (void)state;
  setup.machine.llc_keep_cycles = 5000;
  memory_init();
  assert_int_equal(wait_for(BASE, 3, 1000), 300);
  assert_int_equal(wait_for(BASE, 2, 5000), 50);
  assert_int_equal(wait_for(BASE, 2, 9000), 50);
  assert_int_equal(wait_for(BASE, 2, 15000), 300);
  assert_int_equal(wait_for(BASE, 1, 25000), 14);
}

static void a_page_stays_touched_until_it_is_given_back(void **state) {
  (void)state;
  assert_true(pages_touch(BASE) && pages_touch(BASE + PAGE));
  assert_false(pages_touch(BASE + PAGE - 1));
  pages_move(BASE, BASE + 8 * PAGE, PAGE);
  assert_false(pages_touch(BASE + 8 * PAGE));
  assert_true(pages_touch(BASE));
  pages_forget(0, BASE + PAGE);
  assert_true(pages_touch(BASE));
  assert_false(pages_touch(BASE + PAGE));
}

#define TEST(function) cmocka_unit_test_setup(function, start_empty)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_lone_miss_takes_the_latency_of_its_level),
      TEST(ten_misses_overlap_and_a_hundred_take_ten_times_as_long),
      TEST(prefetched_lines_come_at_the_bandwidth_of_memory),
      TEST(a_walk_is_shorter_for_a_neighbouring_page),
      TEST(a_stream_loses_its_time_at_a_new_page_with_the_walk),
      TEST(a_cleared_line_is_in_the_second_level_once),
      TEST(neighbours_evict_a_line_of_the_last_level_that_lies_unused),
      TEST(a_page_stays_touched_until_it_is_given_back)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
