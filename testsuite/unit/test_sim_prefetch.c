/* The timing model's prefetchers, on patterns of misses that come one tick apart. */
#include "timing_parts.h"

#include "sim/timing/prefetch.c" /* NOLINT(bugprone-suspicious-include) */

enum { CODE = 0x401000, MISSES = 200 };

static int start_empty(void **state) {
  (void)state;
  memset(streams, 0, sizeof streams);
  memset(strides, 0, sizeof strides);
  memset(requests, 0, sizeof requests);
  return 0;
}

/* How many misses ago the last line of such a pattern was sent for; 0 if it was not. */
static Ticks lead_after(Long misses, Long step, Bool one_instruction) {
  Ticks sent = 0;
  start_empty(NULL);
  for (Long miss = 0; miss < misses; miss++)
    sent = prefetch_of(CODE + (Addr)(one_instruction ? 0 : miss), BASE + (Addr)(miss * step), miss)
               .sent;
  return sent == NOT_PREFETCHED ? 0 : misses - 1 - sent;
}

static void a_stream_starts_slowly_and_gets_32_lines_ahead_either_way(void **state) {
  (void)state;
  assert_int_equal(lead_after(2, 64, False), 0);
  assert_int_equal(lead_after(3, 64, False), 1);
  assert_int_equal(lead_after(MISSES, 64, False), 32);
  assert_int_equal(lead_after(MISSES, -64, False), 32);
  assert_int_equal(lead_after(MISSES, 128, False), 16);
}

static void a_stride_needs_one_instruction_and_at_most_2_kib(void **state) {
  (void)state;
  assert_int_equal(lead_after(MISSES, 1024, True), 4);
  assert_int_equal(lead_after(MISSES, 1024, False), 0);
  assert_int_equal(lead_after(MISSES, 4096, True), 0);
}

static void a_stream_says_where_it_enters_a_page(void **state) {
  (void)state;
  for (Long line = 0; line < MISSES; line++)
    assert_int_equal(prefetch_of(CODE, BASE + (Addr)line * 64, line).enters_page,
                     line > 0 && line % 64 == 0);
}

static void a_prefetch_instruction_serves_one_miss_from_its_first_time(void **state) {
  (void)state;
  prefetch_by_program(BASE + 8, 100);
  prefetch_by_program(BASE + 16, 200);
  assert_int_equal(prefetch_of(CODE, BASE, 500).sent, 100);
  assert_int_equal(prefetch_of(CODE, BASE, 900).sent, NOT_PREFETCHED);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_stream_starts_slowly_and_gets_32_lines_ahead_either_way),
      cmocka_unit_test(a_stride_needs_one_instruction_and_at_most_2_kib),
      cmocka_unit_test_setup(a_stream_says_where_it_enters_a_page, start_empty),
      cmocka_unit_test_setup(a_prefetch_instruction_serves_one_miss_from_its_first_time,
                             start_empty)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
