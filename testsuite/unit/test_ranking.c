/* Rankings of made-up times and counts, whose true order is known. */
#include "unit.h"

#include "bench/ranking.h"

#include <math.h>

static struct times times[MAX_VARIANTS];

static double uniform(unsigned *seed) {
  return (random_below(seed, 1000000) + 0.5) / 1000000;
}

/* Each run is stretched by `noise` on average, and one in twenty by five times that. The machine's
 * speed also wanders from round to round. It ends as papirts bench does. */
static struct ranking race(const double *truth, size_t count, double noise, unsigned *seed) {
  struct ranking ranking = {0};
  for (size_t round = 0; round < 30 && (round < 6 || !ranking.is_settled); round++) {
    double machine = 1 + uniform(seed);
    for (size_t i = 0; i < count; i++) {
      double delay = -log(uniform(seed)) * noise * (random_below(seed, 20) ? 1 : 5);
      times[i].seconds[round] = truth[i] * machine * (1 + delay);
      times[i].rounds = round + 1;
    }
    if (round >= 5)
      ranking = rank_times(times, count);
  }
  return ranking;
}

static void equal_variants_rarely_have_a_winner(void **state) {
  (void)state;
  unsigned seed = test_seed();
  static const double equal[] = {1, 1, 1, 1, 1, 1, 1, 1};
  int winners = 0;
  for (int i = 0; i < 400; i++)
    winners += race(equal, i % 4 ? 2 : 8, i % 3 ? 0.3 : 0.02, &seed).tied == 1;
  assert_in_range(winners, 0, 10);
}

static void the_fastest_is_found_through_noise_and_drift(void **state) {
  (void)state;
  unsigned seed = test_seed();
  int found = 0;
  for (int i = 0; i < 100; i++) {
    struct ranking ranking = race((double[]){1.38, 1, 2}, 3, 0.1, &seed);
    found += ranking.tied == 1 && ranking.order[0] == 1;
  }
  assert_in_range(found, 95, 100);
}

static void a_difference_below_1_percent_ties_and_the_fastest_comes_first(void **state) {
  (void)state;
  unsigned seed = test_seed();
  struct ranking ranking = race((double[]){1.008, 1.02, 1, 1.004}, 4, 0, &seed);
  assert_true(ranking.is_settled);
  assert_int_equal(ranking.tied, 3);
  assert_memory_equal(ranking.order, ((size_t[]){2, 3, 0}), 3 * sizeof(size_t));
}

static void one_round_decides_nothing_and_a_variant_without_times_stays_out(void **state) {
  (void)state;
  const struct times lone[] = {{1, {9}}, {0, {0}}, {1, {1}}};
  struct ranking ranking = rank_times(lone, 3);
  assert_int_equal(ranking.ranked, 2);
  assert_int_equal(ranking.tied, 2);
  assert_false(ranking.is_settled);
}

static void the_interval_is_students_on_logarithms(void **state) {
  (void)state;
  /* The logarithms to base 2 are 0, 1 and 2: mean 1, deviation 1, and t is 4.303. */
  struct estimate mean = times_mean(&(struct times){3, {1, 2, 4}});
  assert_float_equal(mean.value, 2, 1e-6);
  assert_true(fabs(log2(mean.high) - (1 + 4.303 / sqrt(3))) < 1e-3);
}

static size_t ties_of(struct counts one, struct counts other) {
  return rank_counts((struct counts[]){one, other}, 2).tied;
}

static void counts_win_only_beyond_a_noise_that_is_known(void **state) {
  (void)state;
  assert_int_equal(ties_of((struct counts){{2, 100, 0}, true}, (struct counts){{2, 101, 0}, true}),
                   1);
  assert_int_equal(ties_of((struct counts){{2, 100, 0}, true}, (struct counts){{2, 100, 0}, true}),
                   2);
  assert_int_equal(
      ties_of((struct counts){{1, 100, 0}, false}, (struct counts){{1, 900, 0}, false}), 2);
  /* Deviations of 10 make a standard error of 6.3, and t is 3.355. */
  struct counts noisy = {{5, 100, 400}, false};
  assert_int_equal(ties_of(noisy, (struct counts){{5, 120, 400}, false}), 2);
  assert_int_equal(ties_of(noisy, (struct counts){{5, 123, 400}, false}), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(equal_variants_rarely_have_a_winner),
      cmocka_unit_test(the_fastest_is_found_through_noise_and_drift),
      cmocka_unit_test(a_difference_below_1_percent_ties_and_the_fastest_comes_first),
      cmocka_unit_test(one_round_decides_nothing_and_a_variant_without_times_stays_out),
      cmocka_unit_test(the_interval_is_students_on_logarithms),
      cmocka_unit_test(counts_win_only_beyond_a_noise_that_is_known),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
