/* Changes and the gate's verdicts on them, against figures worked by hand. */
#include "unit.h"

#include "command.h"
#include "compare/gate.h"

#define METRIC "mutator:instructions"

enum { BEFORE, AFTER };
static struct results sets[2];
static struct comparison comparison;

/* The descriptions are the wrong way round, since nothing may decide by them. */
static const struct observation exact = {.basis = {true, "measured"}, .repeatable = true},
                                threaded = {.basis = {true, "measured"}},
                                measured = {.basis = {false, "simulated"}};

static int set_up(void **state) {
  (void)state;
  results_init(&sets[BEFORE], "before");
  results_init(&sets[AFTER], "after");
  comparison_init(&comparison, sets, 2);
  return 0;
}

static int tear_down(void **state) {
  (void)state;
  comparison_free(&comparison);
  results_free(&sets[BEFORE]);
  results_free(&sets[AFTER]);
  return 0;
}

static void add_run(int side, const char *name, struct run run, struct observation how,
                    double value) {
  struct program_results *program = results_program(&sets[side], name);
  how.run = program_add_run(program, run);
  how.value = value;
  program_add_value(program, METRIC, how);
  ordered_put(comparison.programs, name, NULL);
}

static void add_pair(const char *name, struct observation how, double before, double after) {
  add_run(BEFORE, name, (struct run){0}, how, before);
  add_run(AFTER, name, (struct run){0}, how, after);
}

static struct change change_of(const char *name) {
  return comparison_change(&comparison, AFTER, name, METRIC);
}

static enum verdict verdict_on(const char *name, double threshold) {
  struct change change = change_of(name);
  return gate_verdict(&change, threshold, 0.025);
}

static void exact_counts_are_held_to_the_limit_itself(void **state) {
  (void)state;
  add_pair("at", exact, 100, 115);
  add_pair("above", exact, 100, 116);
  add_pair("from nothing", exact, 0, 1);
  assert_int_equal(verdict_on("at", 0.15), VERDICT_WITHIN_LIMIT);
  assert_int_equal(verdict_on("above", 0.15), VERDICT_ABOVE_LIMIT);
  assert_int_equal(verdict_on("from nothing", 0.15), VERDICT_ABOVE_LIMIT);
}

static void measured_growth_fails_only_beyond_its_margin(void **state) {
  (void)state;
  /* Five runs a side with variances of 2.5: a standard error of 1, and t(8) is 2.306. */
  for (int value = 98; value <= 102; value++) {
    add_pair("inside", measured, value, value + 2.3);
    add_pair("outside", measured, value, value + 2.31);
  }
  assert_int_equal(verdict_on("inside", 0), VERDICT_MAY_BE_NOISE);
  assert_int_equal(verdict_on("outside", 0), VERDICT_ABOVE_LIMIT);
}

static void single_runs_that_may_vary_are_not_judged(void **state) {
  (void)state;
  add_pair("measured", measured, 100, 100);
  add_pair("threaded", threaded, 100, 100);
  assert_int_equal(verdict_on("measured", 0), VERDICT_ONE_MEASURED_RUN);
  assert_int_equal(verdict_on("threaded", 0), VERDICT_ONE_SIMULATED_RUN);
}

static void runs_on_other_machines_are_not_judged(void **state) {
  (void)state;
  for (int side = BEFORE; side <= AFTER; side++)
    for (int run = 0; run < 3; run++) {
      add_run(side, "same", (struct run){.caches = "1"}, measured, 100);
      add_run(side, "apart", (struct run){.caches = side ? "1" : "2"}, measured, 100);
      add_run(side, "mixed", (struct run){.caches = run == 1 ? "1" : "2"}, measured, 100);
    }
  assert_int_equal(verdict_on("same", 0), VERDICT_WITHIN_LIMIT);
  assert_int_equal(verdict_on("apart", 0), VERDICT_OTHER_MACHINE);
  assert_int_equal(verdict_on("mixed", 0), VERDICT_OTHER_MACHINE);
}

static void each_obstacle_is_known_by_its_code(void **state) {
  (void)state;
  add_pair("partial", exact, 100, 50);
  program_add_gap(results_program(&sets[AFTER], "partial"), METRIC, RESULT_PARTIAL, "it failed");
  add_run(BEFORE, "stops", (struct run){0}, exact, 100);
  add_run(AFTER, "stops", (struct run){.exit_status = 1}, exact, 50);
  add_run(BEFORE, "unlike", (struct run){0}, exact, 100);
  add_run(AFTER, "unlike", (struct run){0}, measured, 50);
  assert_int_equal(change_of("partial").after.status, RESULT_PARTIAL);
  assert_int_equal(change_of("partial").obstacle, OBSTACLE_UNUSABLE_SERIES);
  assert_int_equal(change_of("stops").obstacle, OBSTACLE_OTHER_ENDING);
  assert_int_equal(change_of("unlike").obstacle, OBSTACLE_OTHER_BASIS);
  FOR_EACH_KEY(name, comparison.programs) {
    assert_int_equal(verdict_on(name, 0), VERDICT_HAS_OBSTACLE);
  }
}

static void the_geometric_mean_leaves_out_zeros(void **state) {
  (void)state;
  add_pair("doubled", exact, 10, 20);
  add_pair("eightfold", exact, 10, 80);
  add_pair("gone", exact, 10, 0);
  add_pair("new", exact, 0, 10);
  struct overview overview = comparison_overview(&comparison, AFTER, METRIC);
  assert_true(overview.count == 3 && overview.in_mean == 2);
  assert_true(overview.minimum == -1 && overview.maximum == 7);
  assert_float_equal(overview.geometric_mean, 3, 1e-6); /* fourfold */
}

static void a_failure_outranks_a_doubt_which_outranks_a_pass(void **state) {
  (void)state;
  const struct rule rule = {.metric = METRIC, .threshold = 0.02};
  assert_int_equal(gate_judge(&comparison, &rule, 1), EXIT_TROUBLE);
  add_pair("fine", exact, 100, 101);
  assert_int_equal(gate_judge(&comparison, &rule, 1), EXIT_FINE);
  sets[AFTER].job_programs = 2;
  assert_int_equal(gate_judge(&comparison, &rule, 1), EXIT_TROUBLE);
  add_pair("single", measured, 100, 100);
  assert_int_equal(gate_judge(&comparison, &rule, 1), EXIT_TROUBLE);
  add_pair("worse", exact, 100, 103);
  assert_int_equal(gate_judge(&comparison, &rule, 1), EXIT_GATE_FAILED);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(exact_counts_are_held_to_the_limit_itself),
      TEST(measured_growth_fails_only_beyond_its_margin),
      TEST(single_runs_that_may_vary_are_not_judged),
      TEST(runs_on_other_machines_are_not_judged),
      TEST(each_obstacle_is_known_by_its_code),
      TEST(the_geometric_mean_leaves_out_zeros),
      TEST(a_failure_outranks_a_doubt_which_outranks_a_pass),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
