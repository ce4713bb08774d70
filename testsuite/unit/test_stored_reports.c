/* Reading JSON reports and adding them up. The reports are written by hand, with ' for ". */
#include "unit.h"

#include "results/input.h"
#include "results/merge.h"

#include <string.h>

#define START                                                                                      \
  "{'format': 'papirts-report', 'version': 1, 'program': {'name': 'p'}, 'host': {'name': 'ghc'}, "

static const char first_rank[] =
    START "'events': {'a': {'status': 'exact', 'unit': 'events'}, 'b': {'status': 'exact'}},"
          "'phases': {'gc': {'entries': 2, 'counts': {'a': 10, 'b': 1},"
          "  'pause-ns': {'p50': 5, 'max': 9}, 'kinds': {'0': {'counts': {'a': 10}}}}},"
          "'total': {'counts': {'a': 100, 'b': null}, 'threads': 1},"
          "'regions': {'r': {'entries': 3, 'phases': {'mutator': {'counts': {'a': 7}}}}},"
          "'warnings': ['w'], 'from-a-later-release': [1]}";

static const char second_rank[] =
    START "'events': {'b': {'status': 'scaled', 'coverage': 0.5, 'reason': 'shared'},"
          "  'a': {'status': 'exact', 'unit': 'events'}},"
          "'phases': {'gc': {'entries': 3, 'counts': {'a': 20, 'b': 2}, 'pause-ns': {'max': 4},"
          "  'kinds': {'1': {'counts': {'a': 15}}, '0': {'counts': {'a': 5}}}}},"
          "'total': {'counts': {'a': 200, 'b': 8}, 'threads': 2},"
          "'regions': {'s': {'phases': {}},"
          "  'r': {'entries': 1, 'phases': {'mutator': {'counts': {'a': 4}}}}},"
          "'warnings': ['w']}";

/* Reads the report with the first `old` in it replaced, if that is not empty. */
static struct stored_run *parse(const char *report, const char *old, const char *new,
                                GError **error) {
  g_autoptr(GString) text = g_string_new(report);
  if (old[0])
    assert_int_equal(g_string_replace(text, old, new, 1), 1);
  return stored_run_parse("file", g_strdelimit(text->str, "'", '"'), error);
}

static void a_report_is_read_with_what_it_does_not_know(void **state) {
  (void)state;
  struct stored_run *run = parse(first_rank, "", "", NULL);
  const struct report *report = &run->report;
  assert_null(run->failure);
  assert_int_equal(report->phases[PHASE_GC].pauses[PAUSE_MEDIAN], 5);
  assert_int_equal(report->total.counts[0].value, 100);
  assert_true(report->total.counts[0].known && report->total.counts[0].coverage == 1);
  assert_false(report->total.counts[1].known);
  assert_false(report->phases[PHASE_MUTATOR].counts[0].known);
  assert_false(report->program.has_exited);
  stored_run_free(run);
}

static void a_failure_keeps_its_reason(void **state) {
  (void)state;
  struct stored_run *run =
      parse(START "'reason': 'it hung', 'bench': {'programs': 4}}", "-report", "-failure", NULL);
  assert_string_equal(run->failure, "it hung");
  assert_int_equal(run->job_programs, 4);
  stored_run_free(run);
}

static void a_bad_report_is_refused_with_its_first_fault(void **state) {
  (void)state;
  static const struct {
    const char *old, *new, *message;
    enum input_error code;
  } cases[] = {
      {"[1]}", "[1]", "file:1: this is not a whole JSON report", INPUT_DAMAGED},
      {"papirts-report", "other", "file:1: this is JSON, but not", INPUT_FOREIGN},
      {"'version': 1", "\n'version': 99", "file:2: this report has version 99", INPUT_TOO_NEW},
      {"'version': 1", "'version': 0", ": version should be a number from 1", INPUT_DAMAGED},
      {"{'name': 'p'}", "7", ": program should be an object", INPUT_DAMAGED},
      {"'events':", "'other':", ": events should be an object", INPUT_DAMAGED},
      {"'exact'", "'good'", ": events.a.status should be exact, scaled", INPUT_DAMAGED},
      {"'exact'", "'simulated'", ": simulation should be present", INPUT_DAMAGED},
      {"10, 'b': 1", "-1, 'b': 'x'", ": phases.gc.counts.a should be a whole", INPUT_DAMAGED},
      {"'kinds': {", "'kinds': {'1':1,'2':1,'3':1,'4':1,'5':1,'6':1,'7':1,'8':1,",
       ": phases.gc.kinds should be at most 8", INPUT_DAMAGED},
      {"['w']", "['w', 1]", ": warnings should be a list of texts", INPUT_DAMAGED}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    assert_null(parse(first_rank, cases[i].old, cases[i].new, &error));
    assert_true(g_error_matches(error, INPUT_ERROR, (int)cases[i].code));
    assert_non_null(strstr(error->message, cases[i].message));
  }
}

static void ranks_add_up_by_name_whatever_their_order(void **state) {
  (void)state;
  struct stored_run *run = parse(first_rank, "", "", NULL),
                    *next = parse(second_rank, "", "", NULL);
  struct report_sum *whole = report_sum_new(run);
  assert_true(report_sum_add(whole, next, NULL));
  const struct report *sum = &run->report;
  const struct report_account *gc = &sum->phases[PHASE_GC];
  assert_int_equal(gc->entries, 5);
  assert_int_equal(gc->counts[0].value, 30);
  assert_int_equal(gc->counts[1].value, 3);
  assert_int_equal(gc->pauses[PAUSE_MAXIMUM], 9);
  assert_int_equal(gc->pauses[PAUSE_MEDIAN], 0);
  assert_int_equal(sum->total.counts[0].value, 300);
  assert_false(sum->total.counts[1].known);
  assert_true(sum->events[1].status == STATUS_SCALED && sum->events[1].coverage == 0.5);
  assert_string_equal(sum->kind_names[1], "1");
  assert_true(sum->kinds[0].counts[0].value == 15 && sum->kinds[1].counts[0].value == 15);
  assert_int_equal(sum->region_count, 2);
  assert_int_equal(sum->regions[0].phases[PHASE_MUTATOR].counts[0].value, 11);
  assert_true(sum->regions[0].entries == 4 && sum->threads == 3 && sum->warning_count == 1);
  report_sum_free(whole);
}

static void unlike_reports_do_not_add_up(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"'ghc'", "'ruby'", "its host is ruby, not ghc"},
      {"'b': {", "'c': {", "it does not count b"},
      {"'b': {", "'c': {'status': 'exact'}, 'b': {", "it counts other events too"},
      {"'unit': 'events'", "'unit': 'ns'", "it counts a in another unit or domain"},
      {"'total'", "'simulation': {'caches': {'l1': {}, 'l2': {}, 'llc': {}}}, 'total'",
       "simulated and measured counts do not mix"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    struct stored_run *run = parse(first_rank, "", "", NULL),
                      *next = parse(first_rank, cases[i][0], cases[i][1], NULL);
    struct report_sum *whole = report_sum_new(run);
    assert_false(report_sum_add(whole, next, &error));
    assert_true(g_error_matches(error, INPUT_ERROR, INPUT_UNLIKE));
    assert_string_equal(error->message, cases[i][2]);
    report_sum_free(whole);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_report_is_read_with_what_it_does_not_know),
      cmocka_unit_test(a_failure_keeps_its_reason),
      cmocka_unit_test(a_bad_report_is_refused_with_its_first_fault),
      cmocka_unit_test(ranks_add_up_by_name_whatever_their_order),
      cmocka_unit_test(unlike_reports_do_not_add_up),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
