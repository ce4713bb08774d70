/* The small parts of sampling: the flag's form, GHC's symbols, and the histogram of pauses. */
#include "../../monitor/haskell_names.c" /* NOLINT(bugprone-suspicious-include): not in the library */
#include "base/histogram.h"
#include "base/message.h"
#include "flags/sample_spec.h"
#include "unit.h"

static void the_name_ends_at_the_first_number(void **state) {
  (void)state;
  static const struct {
    const char *text, *event;
    uint64_t period;
    bool in_kernel, in_user;
  } cases[] = {
      {"cycles", "cycles", 0, false, true},
      {"cycles:50000:0:1:0", "cycles", 50000, true, false},
      {"skl::INST_RETIRED:ANY_P:u=1", "skl::INST_RETIRED:ANY_P:u=1", 0, false, true},
      {"FP_ARITH:128B_PACKED_DOUBLE:2000", "FP_ARITH:128B_PACKED_DOUBLE", 2000, false, true},
      {"L2_RQSTS:6000:0x41:1", "L2_RQSTS:0x41", 6000, true, true},
      {"r24:6000:65", "r4124", 6000, false, true}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct sample_request request;
    char error[REASON_SIZE];
    assert_true(sample_request_parse(&request, cases[i].text, error));
    assert_string_equal(request.event, cases[i].event);
    assert_int_equal(request.period, cases[i].period);
    assert_int_equal(request.in_kernel, cases[i].in_kernel);
    assert_int_equal(request.in_user, cases[i].in_user);
  }
}

static void ghcs_symbols_are_decoded_and_others_are_not(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"containerszm0zi6zi4zi1_DataziMapziInternal_insert_info", "Data.Map.Internal.insert"},
      {"QuickCheckzm2zi14zmAbc_TestziQuickCheck_zezezg_info", "Test.QuickCheck.==>"},
      {"Main_zdwgozugozq_info", "Main.$wgo_go'"},
      {"Main_info_info", "Main.info"},
      {"Main_go_s2Qp_info", "Main.go_s2Qp"},
      {"ZCMain_main_info", ":Main.main"},
      {"ghczmprim_GHCziTuple_Z3T_con_info", "GHC.Tuple.(,,)"},
      {"base_GHCziBase_zpzp_slow", "GHC.Base.++"},
      {"Main_z03bbUzzZZ_info", "Main.\xce\xbbzZ"},
      {"stg_IND_STATIC_info", NULL},
      {"GarbageCollect", NULL},
      {"GC_mark_from", NULL},
      {"Main_z_info", NULL},
      {"Main_", NULL}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char name[64];
    assert_int_equal(haskell_name(cases[i][0], name, sizeof name), cases[i][1] != NULL);
    if (cases[i][1])
      assert_string_equal(name, cases[i][1]);
  }
}

static int ascending(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void percentiles_are_near_those_of_the_sorted_values(void **state) {
  (void)state;
  static struct histogram histogram;
  static uint64_t values[2000];
  unsigned seed = test_seed();
  for (int trial = 0; trial < 50; trial++) {
    size_t count = 1 + random_below(&seed, COUNT_OF(values));
    memset(&histogram, 0, sizeof histogram);
    for (size_t i = 0; i < count; i++)
      histogram_add(&histogram, values[i] = (uint64_t)random_below(&seed, 100000)
                                            << random_below(&seed, 24));
    qsort(values, count, sizeof *values, ascending);
    for (unsigned percent = 1; percent < 100; percent++) {
      uint64_t exact = values[(count * percent + 99) / 100 - 1];
      assert_in_range(histogram_percentile(&histogram, percent), exact - exact / 64,
                      exact + exact / 64);
    }
    assert_int_equal(histogram_percentile(&histogram, 100), values[count - 1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_name_ends_at_the_first_number),
      cmocka_unit_test(ghcs_symbols_are_decoded_and_others_are_not),
      cmocka_unit_test(percentiles_are_near_those_of_the_sorted_values)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
