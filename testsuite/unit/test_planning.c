/* The planner, with flags whose outcome is the same on every machine. */
#include "unit.h"

#include "flags/arguments.h"
#include "flags/flags.h"
#include "papi/planner.h"

#include <string.h>

static struct options options;
static struct plan plan;
static char error[REASON_SIZE];

static bool make_plan(const char *flags) {
  memset(&plan, 0, sizeof plan);
  options_init(&options);
  assert_true(arguments_read_words(&options, flags, error));
  options_complete(&options);
  return planner_make(&plan, &options, "no restart in a test", error);
}

static void the_kernels_accounting_needs_no_counter_and_no_restart(void **state) {
  (void)state;
  assert_true(make_plan("-ao"));
  assert_int_equal(plan.event_count, 3);
  for (size_t i = 0; i < plan.event_count; i++)
    assert_int_equal(plan.events[i].source, SOURCE_OS);
  assert_int_equal(plan.slot_count, plan.ranges[SOURCE_OS].count);
  assert_false(planner_needs_restart(&options, &(struct sim_setup){0}));
}

static void page_faults_are_the_sum_of_the_minor_and_the_major_ones(void **state) {
  (void)state;
  assert_true(make_plan("-a+page-faults -a+minor-faults -a+major-faults"));
  const struct planned_event *sum = plan_find_event(&plan, "page-faults");
  assert_int_equal(sum->term_count, 2);
  assert_int_equal(sum->terms[0].slot, plan_find_event(&plan, "minor-faults")->terms[0].slot);
  assert_int_equal(sum->terms[1].slot, plan_find_event(&plan, "major-faults")->terms[0].slot);
}

static void a_named_source_must_count_something_that_was_asked_for(void **state) {
  (void)state;
  assert_false(make_plan("-a1 --papi-source=os"));
  assert_non_null(strstr(error, "--papi-source=os cannot count l1d-accesses"));
}

static void without_a_restart_nothing_is_planned_as_simulated(void **state) {
  (void)state;
  assert_false(make_plan("-a1 --papi-source=sim"));
  assert_false(plan.simulated);
}

static void a_mistyped_event_is_refused_before_any_restart(void **state) {
  (void)state;
  assert_false(make_plan("-a1 -a+l1d-mises --papi-source=sim"));
  assert_non_null(strstr(error, "did you mean l1d-misses"));
  assert_false(planner_needs_restart(&options, &(struct sim_setup){0}));
}

static void an_event_starts_the_models_above_its_own(void **state) {
  (void)state;
  assert_int_equal(catalogue_sim_models("instructions"), 0);
  assert_int_equal(catalogue_sim_models("PAPI_L2_DCA"), SIM_MODEL_L1);
  assert_int_equal(catalogue_sim_models("llc-misses"), SIM_MODEL_L1 | SIM_MODEL_L2 | SIM_MODEL_LLC);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_kernels_accounting_needs_no_counter_and_no_restart),
      cmocka_unit_test(page_faults_are_the_sum_of_the_minor_and_the_major_ones),
      cmocka_unit_test(a_named_source_must_count_something_that_was_asked_for),
      cmocka_unit_test(without_a_restart_nothing_is_planned_as_simulated),
      cmocka_unit_test(a_mistyped_event_is_refused_before_any_restart),
      cmocka_unit_test(an_event_starts_the_models_above_its_own),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
