/* The simulator's branch predictors, against figures worked by hand and against naive models. */
#include "sim_models.h"

#include "sim/predictors.c" /* NOLINT(bugprone-suspicious-include) */

#define CODE 0x401000ULL

static int start_empty(void **state) {
  (void)state;
  memset(directions, 0, sizeof directions);
  memset(by_site, 0, sizeof by_site);
  memset(by_path, 0, sizeof by_path);
  outcome_history = path_history = 0;
  memset(counted, 0, sizeof counted);
  return 0;
}

/* ---- Conditional branches, worked by hand. Counters start at 0, and predict taken from 2. ---- */

/* The misses of one branch that is taken and then not taken so many times, in each round. */
static ULong conditional_misses(int taken, int not_taken, int rounds) {
  ULong before = counted[SIM_CONDITIONAL_MISSES];
  for (int turn = 0; turn < rounds * (taken + not_taken); turn++)
    predictors_replay_conditional(
        (ULong[]){conditional_branch(CODE, turn % (taken + not_taken) < taken)}, 1);
  return counted[SIM_CONDITIONAL_MISSES] - before;
}

static void a_branch_that_is_never_taken_never_misses(void **state) {
  (void)state;
  assert_int_equal(conditional_misses(0, 1, 100), 0);
  assert_int_equal(counted[SIM_CONDITIONAL_BRANCHES], 100);
}

static void a_taken_branch_misses_while_the_history_fills_and_twice_more(void **state) {
  (void)state;
  assert_int_equal(conditional_misses(1, 0, 100), 14 + 2);
}

static void an_alternating_branch_does_so_in_its_taken_turns_only(void **state) {
  (void)state;
  assert_int_equal(conditional_misses(1, 1, 100), 7 + 2);
}

static void one_exception_does_not_turn_a_counter(void **state) {
  (void)state;
  conditional_misses(1, 0, 100);
  assert_int_equal(conditional_misses(0, 1, 1), 1);
  /* Each history with the exception in it has an untrained counter. The old one is then right. */
  assert_int_equal(conditional_misses(1, 0, 100), 14);
}

static void the_end_of_a_loop_is_foreseen_only_if_the_history_holds_the_loop(void **state) {
  for (int taken = 1; taken <= 20; taken++) {
    start_empty(state);
    conditional_misses(taken, 1, 30);
    assert_int_equal(conditional_misses(taken, 1, 10), taken <= 14 ? 0 : 10);
  }
}

/* ---- Indirect branches, worked by hand ---- */

static ULong indirect_branch(Addr address, Addr target) {
  return indirect_site_bits(address) + target;
}

/* The misses of one branch that goes to a target for each letter, in each round. */
static ULong indirect_misses(Addr address, const char *targets, int rounds) {
  ULong before = counted[SIM_INDIRECT_MISSES];
  for (int round = 0; round < rounds; round++)
    for (const char *letter = targets; *letter; letter++)
      predictors_replay_indirect((ULong[]){indirect_branch(address, CODE + (Addr)*letter * 48)}, 1);
  return counted[SIM_INDIRECT_MISSES] - before;
}

static void each_branch_with_one_target_misses_once(void **state) {
  (void)state;
  assert_int_equal(indirect_misses(CODE, "a", 100), 1);
  assert_int_equal(indirect_misses(CODE + 16, "b", 100), 1);
  assert_int_equal(indirect_misses(CODE, "a", 100), 0);
  assert_int_equal(counted[SIM_INDIRECT_BRANCHES], 300);
}

static void a_cycle_of_targets_misses_while_the_path_fills_and_for_one_round(void **state) {
  assert_int_equal(indirect_misses(CODE, "ab", 100), 4 + 2);
  start_empty(state);
  assert_int_equal(indirect_misses(CODE, "abc", 100), 4 + 3);
}

static void a_target_is_foreseen_only_if_the_last_four_decide_it(void **state) {
  indirect_misses(CODE, "aaaab", 10);
  assert_int_equal(indirect_misses(CODE, "aaaab", 10), 0);
  /* After aaaa come a and b in turn, and each time the other one is expected. */
  start_empty(state);
  indirect_misses(CODE, "aaaaab", 10);
  assert_int_equal(indirect_misses(CODE, "aaaaab", 10), 2 * 10);
}

/* ---- Naive models, which share only the hash of an address with the real ones ---- */

static Bool naive_conditional_misses(Addr address, Bool taken) {
  static int counters[65536];
  static Bool outcomes[14]; /* the latest first */
  ULong index = branch_site(address);
  for (size_t age = 0; age < LENGTH(outcomes); age++)
    index ^= (ULong)outcomes[age] << age;
  Bool predicted = counters[index] >= 2;
  if (taken && counters[index] < 3)
    counters[index]++;
  if (!taken && counters[index] > 0)
    counters[index]--;
  memmove(outcomes + 1, outcomes, sizeof outcomes - sizeof *outcomes);
  outcomes[0] = taken;
  return predicted != taken;
}

static Bool naive_indirect_misses(Addr address, Addr target) {
  static struct guess { ULong site, target; } last_targets[4096], after_paths[4096];
  static ULong path[4]; /* the latest first */
  struct guess actual = {branch_site(address), target};
  ULong index = actual.site;
  for (size_t age = 0; age < LENGTH(path); age++)
    index ^= path[age] << 3 * age;
  struct guess *last = &last_targets[actual.site % 4096], *after_path = &after_paths[index % 4096];
  struct guess guess = after_path->site == actual.site ? *after_path : *last;
  Bool misses = guess.site != actual.site || guess.target != actual.target;
  if (misses)
    *after_path = actual;
  *last = actual;
  memmove(path + 1, path, sizeof path - sizeof *path);
  path[0] = branch_site(indirect_branch(address, target));
  return misses;
}

/* Each batch is a loop over some branches. Each of them has a habit, which it breaks at times. */
static void random_branches_miss_as_in_the_naive_models(void **state) {
  (void)state;
  static ULong conditional[4096], indirect[4096]; /* as long as a trace can be */
  ULong branches = 0, naive_conditional = 0, naive_indirect = 0;
  unsigned seed = test_seed();
  for (int batch = 0; batch < 200; batch++) {
    size_t count = random_below(&seed, LENGTH(conditional) + 1);
    size_t first = random_below(&seed, 5000), sites = 1ULL << random_below(&seed, 10);
    size_t steadiness = 1ULL << random_below(&seed, 8);
    for (size_t i = 0; i < count; i++) {
      Addr address = CODE + (first + i % sites) * 6;
      ULong choice = random_below(&seed, steadiness) ? address / 6 : random_below(&seed, 1000);
      Addr target = 0x7f0000000000ULL + choice % 5 * 32;
      conditional[i] = conditional_branch(address, choice % 3 > 0);
      indirect[i] = indirect_branch(address, target);
      naive_conditional += naive_conditional_misses(address, choice % 3 > 0);
      naive_indirect += naive_indirect_misses(address, target);
    }
    predictors_replay_conditional(conditional, count);
    predictors_replay_indirect(indirect, count);
    branches += count;
    assert_int_equal(counted[SIM_CONDITIONAL_MISSES], naive_conditional);
    assert_int_equal(counted[SIM_INDIRECT_MISSES], naive_indirect);
  }
  assert_int_equal(counted[SIM_CONDITIONAL_BRANCHES], branches);
  assert_int_equal(counted[SIM_INDIRECT_BRANCHES], branches);
}

#define FROM_EMPTY(test) cmocka_unit_test_setup(test, start_empty)

int main(void) {
  const struct CMUnitTest tests[] = {
      FROM_EMPTY(a_branch_that_is_never_taken_never_misses),
      FROM_EMPTY(a_taken_branch_misses_while_the_history_fills_and_twice_more),
      FROM_EMPTY(an_alternating_branch_does_so_in_its_taken_turns_only),
      FROM_EMPTY(one_exception_does_not_turn_a_counter),
      FROM_EMPTY(the_end_of_a_loop_is_foreseen_only_if_the_history_holds_the_loop),
      FROM_EMPTY(each_branch_with_one_target_misses_once),
      FROM_EMPTY(a_cycle_of_targets_misses_while_the_path_fills_and_for_one_round),
      FROM_EMPTY(a_target_is_foreseen_only_if_the_last_four_decide_it),
      FROM_EMPTY(random_branches_miss_as_in_the_naive_models)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
