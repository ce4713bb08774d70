/* The flag parser, by example and by seeded properties. */
#include "unit.h"

#include "base/message.h"
#include "flags/arguments.h"
#include "flags/flags.h"
#include "flags/geometry.h"

#include <string.h>

static struct options options;
static char error[REASON_SIZE];

static bool parse(const char *words) {
  options_init(&options);
  return arguments_read_words(&options, words, error);
}

static void presets_combine_without_repeating_an_event(void **state) {
  (void)state;
  assert_true(parse("-a2 -ae -a+instructions"));
  const char *expected[] = {"cycles",    "instructions", "l2-accesses",
                            "l2-misses", "l2-hits",      "branch-misses"};
  assert_int_equal(options.event_count, COUNT_OF(expected));
  for (size_t i = 0; i < COUNT_OF(expected); i++)
    assert_string_equal(options.events[i].name, expected[i]);
  assert_int_equal(options.events[1].demand, DEMAND_ASKED);
}

static void an_event_flag_implies_the_summary_unless_there_is_another_output(void **state) {
  (void)state;
  assert_true(parse("-a1") && options_complete(&options) && options.summary);
  assert_true(parse("-a1 --papi-json=r") && options_complete(&options) && !options.summary);
  assert_true(parse("--papi-source=perf") && !options_complete(&options));
}

static void too_many_events_are_refused(void **state) {
  (void)state;
  char words[1024] = "";
  for (int i = 0; i < MAX_EVENTS; i++)
    TEXT_APPEND(words, " -a+r%x", i);
  assert_true(parse(words));
  TEXT_APPEND(words, " -a+rff");
  assert_false(parse(words));
  assert_non_null(strstr(error, "at most 32 events"));
}

static void a_geometry_changes_only_what_it_names(void **state) {
  (void)state;
  assert_true(parse("--papi-cache=L1=48K:12,llc=32m"));
  assert_int_equal(options.caches[0].bytes, 48 * 1024);
  assert_int_equal(options.caches[0].ways, 12);
  assert_int_equal(options.caches[1].bytes, 1 << 20);
  assert_int_equal(options.caches[2].bytes, 32 << 20);
  assert_int_equal(options.caches[2].ways, 16);
  const char *bad[] = {"l1",      "l1=",   "l1=32k:",
                       "l1=32k,", "l4=1m", "line=48",
                       "l1=2g",   "l1=-1", "l1=99999999999999999999"};
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    assert_false(geometry_parse(options.caches, bad[i], error));
  assert_int_equal(options.caches[0].bytes, 48 * 1024);
}

/* Builds a command line from the program's words and sections of flags, and expects them back. */
static void the_programs_words_survive_in_order(void **state) {
  (void)state;
  static char *const words[] = {"x", "", "-a1", "--papi-json=x", "+rts", "-s", "-h", "RTS"};
  static char *const flags[] = {"-a1", "-ab", "-ao", "-a+x", "--papi-source=os", "--papi-json=r"};
  unsigned seed = test_seed();
  for (int round = 0; round < 2000; round++) {
    char *argv[64] = {"program"}, *own[64] = {"program"}, *kept[65];
    int argc = 1, own_count = 1;
    bool shared = round % 2;
    for (unsigned parts = random_below(&seed, 8); parts > 0; parts--) {
      if (random_below(&seed, 2)) {
        own[own_count++] = argv[argc++] = words[random_below(&seed, COUNT_OF(words))];
        continue;
      }
      argv[argc++] = "+RTS";
      for (unsigned count = random_below(&seed, 4); count > 0; count--)
        argv[argc++] = flags[random_below(&seed, COUNT_OF(flags))];
      if (shared) {
        own[own_count++] = "+RTS";
        own[own_count++] = argv[argc++] = "-A64k";
        own[own_count++] = "-RTS";
      }
      argv[argc++] = "-RTS";
    }
    papirts_config config = {.options =
                                 PAPIRTS_IGNORE_ENVIRONMENT | (shared ? PAPIRTS_SHARE_FLAGS : 0)};
    options_init(&options);
    assert_true(arguments_read(&options, &config, argc, argv, kept, error));
    for (int i = 0; i < own_count; i++)
      assert_string_equal(kept[i], own[i]);
    assert_null(kept[own_count]);
  }
}

static void a_damaged_flag_is_accepted_or_named_in_the_error(void **state) {
  (void)state;
  size_t flag_count = 0;
  while (flag_table[flag_count].name)
    flag_count++;
  unsigned seed = test_seed(), refused = 0;
  for (int round = 0; round < 5000; round++) {
    char word[128];
    TEXT_SET(word, "%s%s", flag_table[random_below(&seed, flag_count + !flag_count)].name,
             round % 2 ? DEFAULT_GEOMETRY : "");
    word[random_below(&seed, strlen(word))] = (char)(1 + random_below(&seed, 255));
    options_init(&options);
    if (!flag_apply(&options, word, error)) {
      refused++;
      assert_true(starts_with(error, word) && strlen(error) > strlen(word) + 10);
    }
    for (int level = 0; level < SIM_CACHE_LEVELS; level++)
      assert_int_equal(
          __builtin_popcountll(options.caches[level].bytes / options.caches[level].ways), 1);
  }
  assert_in_range(refused, 2500, 4999);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(presets_combine_without_repeating_an_event),
      cmocka_unit_test(an_event_flag_implies_the_summary_unless_there_is_another_output),
      cmocka_unit_test(too_many_events_are_refused),
      cmocka_unit_test(a_geometry_changes_only_what_it_names),
      cmocka_unit_test(the_programs_words_survive_in_order),
      cmocka_unit_test(a_damaged_flag_is_accepted_or_named_in_the_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
