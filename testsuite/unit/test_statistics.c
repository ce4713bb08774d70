/* Means and margins, against a printed table of Student's t and figures worked by hand. */
#include "unit.h"

#include "results/statistics.h"

static struct sample sample_of(const double *values, size_t count) {
  struct sample sample = {0};
  for (size_t i = 0; i < count; i++)
    sample_add(&sample, values[i]);
  return sample;
}
#define SAMPLE(...)                                                                                \
  sample_of((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static void large_counts_keep_a_small_variance(void **state) {
  (void)state;
  /* The distances from the mean are -6, -3, 3 and 6, whose squares add up to 90. */
  struct sample sample = SAMPLE(1e12 + 4, 1e12 + 7, 1e12 + 13, 1e12 + 16);
  assert_true(sample.mean == 1e12 + 10);
  assert_float_equal(sample_variance(sample), 30, 1e-3);
}

static void margins_follow_the_table_of_t(void **state) {
  (void)state;
  static const struct {
    size_t degrees;
    double tail, t;
  } table[] = {{1, 0.025, 12.706}, {2, 0.025, 4.303},  {3, 0.025, 3.182},   {4, 0.025, 2.776},
               {9, 0.025, 2.262},  {30, 0.025, 2.042}, {120, 0.025, 1.980}, {1000, 0.025, 1.962},
               {10, 0.05, 1.812},  {5, 0.005, 4.032},  {7, 0.0005, 5.408}};
  for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
    size_t size = table[i].degrees + 1;
    /* A variance equal to the size makes the standard error 1. */
    struct sample sample = {.size = size, .squares = (double)(size * (size - 1))};
    assert_float_equal(welch_margin((struct sample){0}, 1, sample, table[i].tail), table[i].t,
                       5e-4);
  }
}

static void unequal_variances_get_welchs_degrees(void **state) {
  (void)state;
  /* The means have variances of 8/2 and 12/4. 7 * 7 / (16/1 + 9/3) is 2.6 degrees, taken as 2.
   * So the margin is 4.303 times the root of 7. */
  assert_float_equal(welch_margin(SAMPLE(10, 14), 1, SAMPLE(20, 20, 26, 26), 0.025), 11.384, 2e-3);
}

static void the_factor_scales_the_baselines_error(void **state) {
  (void)state;
  /* A standard error of 1, times 3, times 12.706. */
  assert_float_equal(welch_margin(SAMPLE(9, 11), 3, SAMPLE(30), 0.025), 38.118, 2e-3);
}

static void single_runs_and_ties_have_no_margin(void **state) {
  (void)state;
  assert_true(sample_margin(SAMPLE(5)) == 0);
  assert_true(welch_margin(SAMPLE(5, 5), 1, SAMPLE(7, 7, 7), 0.025) == 0);
}

static void allowing_for_ties_only_raises_the_variance(void **state) {
  (void)state;
  struct sample tied = SAMPLE(20, 20, 20), spread = SAMPLE(10, 20, 30);
  sample_allow_for_ties(&tied, 4);
  sample_allow_for_ties(&spread, 4);
  assert_float_equal(sample_variance(tied), 4, 1e-6);
  assert_float_equal(sample_variance(spread), 100, 1e-6);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(large_counts_keep_a_small_variance),
      cmocka_unit_test(margins_follow_the_table_of_t),
      cmocka_unit_test(unequal_variances_get_welchs_degrees),
      cmocka_unit_test(the_factor_scales_the_baselines_error),
      cmocka_unit_test(single_runs_and_ties_have_no_margin),
      cmocka_unit_test(allowing_for_ties_only_raises_the_variance),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
