/* Scaling and the judge of counts, against worked examples. */
#include "unit.h"

#include "count/judge.h"
#include "count/scaling.h"

#include <string.h>

/* A row of slots is the time enabled, the time running, and the counter. */
static const struct planned_event multiplexed = {.source = SOURCE_PERF,
                                                 .on_hardware = true,
                                                 .term_count = 1,
                                                 .terms = {{2, false}},
                                                 .clock_count = 1,
                                                 .clocks = {0}};

static void a_count_is_scaled_by_its_own_times_without_overflow(void **state) {
  (void)state;
  struct count count = scaled_count(&multiplexed, (uint64_t[]){4000, 1000, 25});
  assert_int_equal(count.value, 100);
  assert_float_equal(count.coverage, 0.25, 1e-6);
  uint64_t month = 2592000000000000; /* in nanoseconds */
  assert_int_equal(scaled_count(&multiplexed, (uint64_t[]){3 * month, month, 4 * month + 1}).value,
                   12 * month + 3);
}

static void an_event_that_never_ran_has_no_count(void **state) {
  (void)state;
  assert_false(scaled_count(&multiplexed, (uint64_t[]){4000, 0, 0}).known);
  assert_true(scaled_count(&multiplexed, (uint64_t[]){0, 0, 0}).known); /* nothing happened */
}

static void a_counter_that_ran_backwards_has_no_count(void **state) {
  (void)state;
  assert_false(scaled_count(&multiplexed, (uint64_t[]){4000, 4000, (uint64_t)-25}).known);
}

#define SECOND 1000000000ULL

static struct evidence one_second(const uint64_t *slots) {
  return (struct evidence){.counted = slots,
                           .part_count = 1,
                           .parts = {{.phase = PHASE_MUTATOR, .slots = slots}},
                           .stretch = slots,
                           .so_far = slots,
                           .threads = 1,
                           .cpu_time = SECOND,
                           .process_time = SECOND};
}

static void expect(const struct planned_event *event, struct evidence evidence,
                   enum event_status status, enum reason_code code, double coverage) {
  static struct plan plan = {.event_count = 1};
  plan.events[0] = *event;
  struct verdict verdict = judge(&plan, event, &evidence);
  assert_int_equal(verdict.status, status);
  assert_int_equal(verdict.reason.code, code);
  assert_float_equal(verdict.coverage, coverage, 1e-6);
}

static void the_times_and_the_counter_decide_the_status(void **state) {
  (void)state;
  const struct {
    uint64_t slots[3];
    enum event_status status;
    enum reason_code code;
    double coverage;
  } cases[] = {{{SECOND, SECOND, 7}, STATUS_EXACT, REASON_NONE, 1},
               {{SECOND, SECOND / 4, 7}, STATUS_SCALED, REASON_MULTIPLEXED, 0.25},
               {{SECOND, SECOND / 100, 7}, STATUS_UNAVAILABLE, REASON_NO_TURN, 0},
               {{SECOND, SECOND, 0}, STATUS_UNAVAILABLE, REASON_ALL_SILENT, 0},
               {{SECOND / 2, SECOND / 2, 7}, STATUS_PARTIAL, REASON_COUNTER_OFF, 0.5}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    expect(&multiplexed, one_second(cases[i].slots), cases[i].status, cases[i].code,
           cases[i].coverage);
}

static void time_on_unseen_threads_makes_a_count_partial(void **state) {
  (void)state;
  struct evidence evidence = one_second((uint64_t[]){SECOND, SECOND, 7});
  evidence.process_time = SECOND + SECOND / 200;
  expect(&multiplexed, evidence, STATUS_EXACT, REASON_NONE, 1);
  evidence.process_time = 4 * SECOND;
  expect(&multiplexed, evidence, STATUS_PARTIAL, REASON_UNSEEN_TIME, 0.25);
}

static void a_missed_thread_matters_only_if_much_is_in_other(void **state) {
  (void)state;
  const struct planned_event faults = {.source = SOURCE_OS, .term_count = 1};
  struct evidence evidence = one_second((uint64_t[]){1000});
  evidence.parts[0].missed_threads = 1;
  evidence.other = (struct count){true, 9, 1};
  expect(&faults, evidence, STATUS_EXACT, REASON_NONE, 1);
  evidence.other.value = 11;
  expect(&faults, evidence, STATUS_PARTIAL, REASON_THREADS_MISSED, 0);
}

static void a_zero_from_lost_counters_is_no_count(void **state) {
  (void)state;
  struct evidence evidence = one_second((uint64_t[]){SECOND, SECOND, 0});
  evidence.losses.unreadable = 1;
  expect(&multiplexed, evidence, STATUS_UNAVAILABLE, REASON_COUNTERS_LOST, 0);
}

static void every_reason_has_a_name_and_words(void **state) {
  (void)state;
  for (enum reason_code code = REASON_NONE + 1; code < REASON_CODES; code++) {
    char words[REASON_SIZE];
    reason_put_in_words(&(struct reason){.code = code, .refusal = "the planner's own words"},
                        words);
    assert_non_null(reason_names[code]);
    assert_in_range(strlen(words), 20, REASON_SIZE - 2);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_count_is_scaled_by_its_own_times_without_overflow),
      cmocka_unit_test(an_event_that_never_ran_has_no_count),
      cmocka_unit_test(a_counter_that_ran_backwards_has_no_count),
      cmocka_unit_test(the_times_and_the_counter_decide_the_status),
      cmocka_unit_test(time_on_unseen_threads_makes_a_count_partial),
      cmocka_unit_test(a_missed_thread_matters_only_if_much_is_in_other),
      cmocka_unit_test(a_zero_from_lost_counters_is_no_count),
      cmocka_unit_test(every_reason_has_a_name_and_words),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
