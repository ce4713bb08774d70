/* The phase accounts, over a scripted getrusage: random calls on several threads are checked
 * against a model, and scaling against worked examples. */
#include "unit.h"

#include "count/scaling.h"
#include "flags/arguments.h"
#include "flags/flags.h"
#include "ledger/threads.h"
#include "papi/planner.h"
#include "tally/tally.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>

enum { THREADS = 4, STEPS = 5000 };

static _Thread_local long thread_faults;
static atomic_long process_faults;

int getrusage(__rusage_who_t who, struct rusage *usage) {
  *usage = (struct rusage){.ru_minflt = who == RUSAGE_THREAD ? thread_faults : process_faults};
  return 0;
}

static void fault(long count) {
  thread_faults += count;
  process_faults += count;
}

static void start(void) {
  static struct options options;
  char error[REASON_SIZE];
  struct ledger *ledger = ledger_create();
  thread_faults = 0;
  process_faults = 0;
  options_init(&options);
  assert_true(arguments_read_words(&options, "-a+minor-faults", error));
  assert_true(planner_make(&ledger->plan, &options, false, error));
  threads_start(ledger);
  papirts_threads_adopt("", PAPIRTS_PHASE_EXIT); /* a sanitizer's own thread, if there is one */
}

static const struct report *finish(void) {
  static struct report report;
  memset(&report, 0, sizeof report);
  tally(threads_stop(true), &report);
  return &report;
}

struct model {
  unsigned seed;
  long phases[PHASE_COUNT], collections[MAX_KINDS];
};

static void *call_at_random(void *argument) {
  struct model *model = argument;
  papirts_phase phase = PAPIRTS_PHASE_MUTATOR, before_sync = phase;
  unsigned depth = 0;
  bool leads = false;
  papirts_thread_begin();
  for (int step = 0; step < STEPS || depth > 0; step++) {
    long work = random_below(&model->seed, 1000);
    fault(work);
    model->phases[depth > 0 ? PAPIRTS_PHASE_GC : phase] += work;
    unsigned action = step < STEPS ? random_below(&model->seed, 6) : 2;
    unsigned kind = random_below(&model->seed, 3);
    if (action < 2) {
      leads = (depth++ > 0 && leads) || action == 0;
      (action == 0 ? papirts_gc_begin : papirts_worker_begin)();
    } else if (action < 5) {
      papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info), .kind = kind});
      if (depth > 0 && --depth == 0) {
        model->collections[kind] += leads;
        phase = phase == PAPIRTS_PHASE_SYNC ? before_sync : phase;
      }
    } else {
      papirts_phase next = (papirts_phase[]){PAPIRTS_PHASE_MUTATOR, PAPIRTS_PHASE_SYNC,
                                             PAPIRTS_PHASE_CONCURRENT_GC}[kind];
      papirts_phase_set(next);
      before_sync = phase == PAPIRTS_PHASE_SYNC ? before_sync : phase;
      phase = next;
    }
  }
  return NULL;
}

static void random_calls_charge_every_event_to_the_phase_it_happened_in(void **state) {
  (void)state;
  struct model models[2 * THREADS] = {{0}};
  pthread_t threads[THREADS];
  unsigned seed = test_seed();
  start();
  for (size_t i = 0; i < COUNT_OF(models); i++) { /* the later threads reuse the records */
    if (i >= THREADS)
      pthread_join(threads[i % THREADS], NULL);
    models[i].seed = seed + (unsigned)i;
    pthread_create(&threads[i % THREADS], NULL, call_at_random, &models[i]);
  }
  for (size_t i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  process_faults += 123; /* on a thread that nobody saw */
  const struct report *report = finish();

  uint64_t in_kinds = 0;
  for (size_t phase = PHASE_MUTATOR; phase <= PHASE_CONCURRENT_GC; phase++) {
    long expected = 0;
    for (size_t i = 0; i < COUNT_OF(models); i++)
      expected += models[i].phases[phase];
    assert_int_equal(report->phases[phase].counts[0].value, expected);
  }
  for (size_t kind = 0; kind < MAX_KINDS; kind++) {
    long expected = 0;
    for (size_t i = 0; i < COUNT_OF(models); i++)
      expected += models[i].collections[kind];
    assert_int_equal(report->kinds[kind].entries, expected);
    in_kinds += report->kinds[kind].counts[0].value;
  }
  assert_int_equal(in_kinds, report->phases[PHASE_GC].counts[0].value);
  assert_in_range(report->phases[PHASE_OTHER].counts[0].value, 100, 123);
  assert_int_equal(report->total.counts[0].value, process_faults);
}

static atomic_bool stop_switching;
static atomic_int collections_done;

static void *switch_until_told(void *unused) {
  while (!stop_switching) {
    papirts_gc_begin();
    papirts_gc_end(NULL);
    collections_done++;
  }
  return unused;
}

static void finishing_while_other_threads_switch_is_safe(void **state) {
  (void)state;
  pthread_t threads[THREADS];
  start();
  for (size_t i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, switch_until_told, NULL);
  while (collections_done < 1000)
    sched_yield();
  const struct report *report = finish();
  stop_switching = true;
  for (size_t i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  assert_in_range(report->phases[PHASE_GC].entries, 1000, collections_done);
}

static const struct planned_event multiplexed = {
    .source = SOURCE_PERF, .term_count = 1, .terms = {{2, false}}, .clock_count = 1, .clocks = {0}};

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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_calls_charge_every_event_to_the_phase_it_happened_in),
      cmocka_unit_test(finishing_while_other_threads_switch_is_safe),
      cmocka_unit_test(a_count_is_scaled_by_its_own_times_without_overflow),
      cmocka_unit_test(an_event_that_never_ran_has_no_count),
      cmocka_unit_test(a_counter_that_ran_backwards_has_no_count),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
