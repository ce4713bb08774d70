/* The phase accounts, over a scripted getrusage: random calls on several threads are checked
 * against a model, and snapshots against known counts. */
#include "unit.h"

#include "flags/arguments.h"
#include "flags/flags.h"
#include "ledger/ledger.h"
#include "papi/planner.h"
#include "papirts.h"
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

static struct ledger *start(void) {
  static struct options options;
  char error[REASON_SIZE];
  struct ledger *ledger = ledger_create();
  thread_faults = 0;
  process_faults = 0;
  options_init(&options);
  assert_true(arguments_read_words(&options, "-a+minor-faults", error));
  assert_true(planner_make(ledger_plan(ledger), &options, NULL, error));
  ledger_start(ledger, NULL);
  papirts_threads_adopt("", PAPIRTS_PHASE_EXIT); /* a sanitizer's own thread, if there is one */
  return ledger;
}

static const struct report *report_of(const struct ledger *ledger) {
  static struct report report;
  static struct snapshot *snapshot;
  free(snapshot);
  free(report.regions);
  memset(&report, 0, sizeof report);
  snapshot = snapshot_take(ledger);
  tally(snapshot, &report);
  return &report;
}

static const struct report *finish(void) {
  return report_of(ledger_stop(true));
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

static uint64_t in_region(const struct report *report, size_t number) {
  return report->regions[number].phases[PHASE_MUTATOR].counts[0].value;
}

static void *take_snapshots_inside_regions(void *ledger) {
  papirts_region_begin("thread");
  papirts_process_region_begin("process");
  fault(30);
  papirts_gc_begin(); /* which charges them */
  papirts_gc_end(NULL);
  for (int again = 0; again < 2; again++) {
    const struct report *report = report_of(ledger);
    assert_int_equal(in_region(report, 0), 30);
    assert_int_equal(in_region(report, 1), 30);
    assert_int_equal(report->regions[0].entries, 1);
    assert_int_equal(report->warning_count, 1);
  }
  fault(12);
  papirts_process_region_end("process");
  papirts_region_end("thread");
  return NULL;
}

static void on_new_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, function, argument), 0);
  pthread_join(thread, NULL);
}

static void a_snapshot_changes_nothing_and_ends_open_regions_in_itself_alone(void **state) {
  (void)state;
  on_new_thread(take_snapshots_inside_regions, start());
  const struct report *report = finish();
  assert_int_equal(in_region(report, 0), 42);
  assert_int_equal(in_region(report, 1), 42);
  assert_int_equal(report->regions[0].entries, 1);
  assert_int_equal(report->warning_count, 0);
}

static void a_snapshot_during_a_pause_has_what_was_kept(void **state) {
  (void)state;
  struct ledger *ledger = start();
  papirts_phase_set(PAPIRTS_PHASE_MUTATOR);
  fault(5);
  papirts_pause();
  fault(1000);
  papirts_gc_begin();
  papirts_gc_end(NULL);
  assert_int_equal(report_of(ledger)->phases[PHASE_MUTATOR].counts[0].value, 5);
  papirts_resume();
  fault(2);
  assert_int_equal(finish()->phases[PHASE_MUTATOR].counts[0].value, 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_calls_charge_every_event_to_the_phase_it_happened_in),
      cmocka_unit_test(finishing_while_other_threads_switch_is_safe),
      cmocka_unit_test(a_snapshot_changes_nothing_and_ends_open_regions_in_itself_alone),
      cmocka_unit_test(a_snapshot_during_a_pause_has_what_was_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
