/* The reader of nofib logs, on logs small enough to check by eye. */
#include "unit.h"

#include "results/input.h"
#include "results/nofib_log.h"

#define RUN(name) "==nofib== " name ": time to run " name " follows...\n"
#define BUILD(name) "==nofib== " name ": time to compile Main follows...\n"
#define ONE_BYTE "<<ghc: 1 bytes :ghc>>\n"

static struct results results;

/* Returns the error, if any. */
static GError *read_log(const char *text) {
  GError *error = NULL;
  g_autofree char *copy = g_strdup(text);
  if (results.programs)
    results_free(&results);
  results_init(&results, "set");
  bool sound = nofib_log_read(&results, "log", copy, &error);
  assert_true(sound == !error);
  return error;
}

static struct series series_of(const char *metric) {
  return results_series(&results, "p", metric);
}

static void each_line_of_statistics_is_a_run(void **state) {
  (void)state;
  assert_null(read_log(BUILD("p") "<<ghc: 999 bytes :ghc>>\n" RUN(
      "p") "<<ghc: 100 bytes, 4 GCs (3 + 1), 7/9 avg/max bytes residency (1 samples), 40 bytes GC "
           "work, "
           "2M in use, 1.000 MUT (9.000 elapsed), 0.25 GC (9.00 elapsed) :ghc>>\r\n"
           "<<ghc: 100 bytes, 6 GCs (5 + 1), 7/9 avg/max bytes residency (1 samples), 60 bytes GC "
           "work, "
           "4M in use, 1.500 MUT (9.000 elapsed), 0.75 GC (9.00 elapsed) :ghc>>\r\n"));
  const GPtrArray *runs = results_find(&results, "p")->runs;
  assert_int_equal(runs->len, 2);
  assert_int_equal(((struct run *)runs->pdata[1])->line, 5);
  assert_int_equal(series_of("total:bytes-allocated").sample.mean, 100);
  assert_int_equal(series_of("gc:collections").sample.mean, 5);
  assert_int_equal(series_of("gc:bytes-copied").sample.mean, 50);
  assert_int_equal(series_of("total:bytes-in-use").sample.mean, 3145728);
  assert_int_equal(series_of("mutator:cpu-time-ns").sample.mean, 1250000000);
  assert_int_equal(series_of("mutator:cpu-time-ns").resolution, 1000000);
  assert_int_equal(series_of("gc:cpu-time-ns").resolution, 10000000);
}

static void cachegrind_gives_simulated_counts_and_no_times(void **state) {
  (void)state;
  assert_null(read_log(
      RUN("p") "<<ghc-instrs: 9 bytes, 2.00 MUT (2.00 elapsed), 70 instructions :ghc-instrs>>"));
  assert_int_equal(series_of("total:instructions").sample.mean, 70);
  assert_true(series_of("total:bytes-allocated").basis.simulated);
  assert_int_equal(series_of("mutator:cpu-time-ns").status, RESULT_NOT_COUNTED);
}

static void a_program_with_a_bad_run_has_no_figures(void **state) {
  (void)state;
  static const struct {
    const char *log;
    enum result_status status;
  } cases[] = {
      {RUN("q") ONE_BYTE, RESULT_PROGRAM_MISSING},
      {RUN("p") ONE_BYTE "expected stdout not matched by reality\n", RESULT_FAILED},
      {RUN("p") RUN("q") ONE_BYTE, RESULT_FAILED},
      {BUILD("p") RUN("q") ONE_BYTE, RESULT_FAILED},
      {RUN("p") "../runstdtest ./p 1;\n" ONE_BYTE RUN("p") "../runstdtest ./p 2;\n" ONE_BYTE,
       RESULT_MIXED_COMMANDS},
      {RUN("p") ONE_BYTE RUN("p") "<<ghc-instrs: 1 bytes :ghc-instrs>>", RESULT_MIXED_BASES}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    assert_null(read_log(cases[i].log));
    assert_int_equal(series_of("total:bytes-allocated").status, cases[i].status);
  }
}

static void a_name_that_is_not_utf8_is_spelt_as_in_a_report(void **state) {
  (void)state;
  assert_null(read_log(RUN("caf\xe9") ONE_BYTE));
  assert_string_equal(results_find(&results, "caf\xe9")->name, "caf\\xe9");
}

static void a_bad_log_is_refused_with_its_line(void **state) {
  (void)state;
  static const struct {
    const char *log, *start;
    enum input_error code;
  } cases[] = {{"hello\n", "log:1: this is neither", INPUT_FOREIGN},
               {RUN("p") "<<ghc: 1 byt", "log:2: these statistics are cut", INPUT_DAMAGED},
               {RUN("p") "<<ghc: 1,000 bytes :ghc>>", "log:2: \"1,000 bytes\"", INPUT_DAMAGED},
               {RUN("p") "<<ghc: 1.5 bytes :ghc>>", "log:2: \"1.5 bytes\"", INPUT_DAMAGED},
               {RUN("p") "<<ghc: 2 GCs :ghc>>", "log:2: these statistics have no", INPUT_DAMAGED},
               {RUN("p") ONE_BYTE BUILD("q"), "log:3: the log ends before", INPUT_DAMAGED}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = read_log(cases[i].log);
    assert_true(g_error_matches(error, INPUT_ERROR, (int)cases[i].code));
    assert_true(g_str_has_prefix(error->message, cases[i].start));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_line_of_statistics_is_a_run),
      cmocka_unit_test(cachegrind_gives_simulated_counts_and_no_times),
      cmocka_unit_test(a_program_with_a_bad_run_has_no_figures),
      cmocka_unit_test(a_name_that_is_not_utf8_is_spelt_as_in_a_report),
      cmocka_unit_test(a_bad_log_is_refused_with_its_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
