/* Counting costs something at each collection, which would tell against a variant that collects
 * often. So the deciding time is from runs that papirts only watches from outside. A few runs with
 * papirts inside give the collector's figures and the settings in effect. */
#include "bench/timing.h"

#include "bench/effect.h"
#include "bench/folder.h"
#include "bench/sameness.h"
#include "bench/store.h"
#include "command.h"
#include "results/input.h"
#include "results/reader.h"

#include <math.h>
#include <string.h>

enum { LEAST_ROUNDS = 6, MOST_ROUNDS_INSIDE = 3 };

static const double nanosecond = 1e-9;

/* ---- Reading a stored run ---- */

static void take_settings(struct timing *timing, const struct run_facts *facts) {
  g_clear_pointer(&timing->ghc_settings, g_hash_table_unref);
  if (strcmp(timing->host, "ghc") != 0)
    return;
  timing->ghc_settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (size_t i = 0; i < facts->setting_count; i++)
    g_hash_table_insert(timing->ghc_settings, g_strdup(facts->settings[i].name),
                        g_strdup(facts->settings[i].value));
}

static void take_inside_figures(struct timing *timing, const struct report *report) {
  const struct report_account *gc = &report->phases[PHASE_GC];
  int clock = report_find_event(report, "cpu-time-ns");
  TEXT_SET(timing->host, "%s", report->host.name ? report->host.name : NO_HOST);
  take_settings(timing, report->run);
  timing->was_simulated |= report->simulated;
  if (report->simulated)
    return;
  if (report->run->peak_memory > 0)
    sample_add(&timing->peak_bytes, (double)report->run->peak_memory);
  if (!report_is_split(report) || clock < 0 || report->events[clock].status != STATUS_EXACT)
    return;
  double own = (double)gc->footprint[clock];
  sample_add(&timing->gc_seconds, fmax(0, (double)gc->counts[clock].value - own) * nanosecond);
  sample_add(&timing->longest_pause_seconds, (double)gc->pauses[PAUSE_MAXIMUM] * nanosecond);
}

/* Returns how long the run took, or 0 if it failed or the folder lacks it. */
static double take_run(const struct job *job, const struct trial *trial, struct timing *timing) {
  g_autofree char *path = file_of_trial(job, trial);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return 0;
  g_autofree char *text = input_read(path);
  GError *error = NULL;
  struct stored_run *stored = stored_run_parse(path, text, &error);
  if (!stored)
    fatal("%s", error->message);
  const struct run_facts *facts = stored->report.run;
  double seconds = 0;
  if (stored->failure) {
    timing->has_failed = true;
  } else if (facts && trial->part == TIMED_INSIDE) {
    take_inside_figures(timing, &stored->report);
    seconds = fmax((double)facts->wall_time, 1) * nanosecond;
  } else if (facts && facts->wall_time > 0) {
    seconds = (double)facts->wall_time * nanosecond;
    timing->times.seconds[timing->times.rounds++] = seconds;
  } else {
    fatal("%s does not say how long the run took", path);
  }
  stored_run_free(stored);
  return seconds;
}

static struct trial timed_trial(const struct program *program, const struct variant *variant,
                                size_t part, long round) {
  return (struct trial){
      .program = program, .variant = variant, .part = part, .repeat = round, .timed = true};
}

struct timing *timings_load(const struct job *job, const struct program *program) {
  struct timing *timings = g_new0(struct timing, job->variant_count);
  for (size_t i = 0; i < job->variant_count; i++)
    for (size_t part = TIMED_OUTSIDE; part <= TIMED_INSIDE; part++) {
      struct trial trial = timed_trial(program, &job->variants[i], part, 1);
      while (trial.repeat <= MAX_ROUNDS && take_run(job, &trial, &timings[i]) > 0)
        trial.repeat++;
    }
  return timings;
}

void timings_free(const struct job *job, struct timing *timings) {
  for (size_t i = 0; i < job->variant_count; i++)
    g_clear_pointer(&timings[i].ghc_settings, g_hash_table_unref);
  g_free(timings);
}

/* ---- Doing the runs ---- */

struct race {
  const struct job *job;
  const struct program *program;
  struct timing *timings;
  double seconds; /* spent so far; a run from an earlier command counts too */
  size_t failures;
};

static bool is_running(const struct timing *timing) {
  return !timing->has_failed && !timing->was_simulated;
}

static json_t *first_counted_run(const struct job *job, const struct program *program,
                                 const struct variant *variant) {
  return store_load(job, &(struct trial){.program = program, .variant = variant, .repeat = 1});
}

static void run_if_missing(struct race *race, const struct trial *trial) {
  json_auto_t *stored = store_load(race->job, trial);
  if (stored)
    return;
  struct outcome outcome = trial_run(race->job, trial);
  json_auto_t *counted = first_counted_run(race->job, trial->program, trial->variant);
  const char *changed = outcome.report ? differing_file(counted, outcome.report) : NULL;
  if (changed) {
    TEXT_SET(outcome.failure, "%s changed between its runs", changed);
    g_clear_pointer(&outcome.report, json_decref);
  }
  store_save(race->job, trial, &outcome);
  if (outcome.failure[0]) {
    race->failures++;
    message("%s %s failed when it was timed: %s", trial->program->name, trial->variant->name,
            outcome.failure);
  }
}

/* Each round starts with the next variant. */
static void run_round(struct race *race, size_t part, long round) {
  const struct job *job = race->job;
  for (size_t turn = 0; turn < job->variant_count; turn++) {
    size_t variant = (turn + (size_t)round - 1) % job->variant_count;
    if (!is_running(&race->timings[variant]))
      continue;
    struct trial trial = timed_trial(race->program, &job->variants[variant], part, round);
    gint64 start = g_get_monotonic_time();
    run_if_missing(race, &trial);
    double seconds = take_run(job, &trial, &race->timings[variant]);
    race->seconds += fmax(seconds, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
  }
}

static bool is_settled(const struct race *race) {
  struct times times[MAX_VARIANTS] = {0};
  bool is_ineffective[MAX_VARIANTS] = {false};
  g_free(find_ineffective(race->job, race->program, race->timings, is_ineffective));
  for (size_t i = 0; i < race->job->variant_count; i++)
    if (is_running(&race->timings[i]) && !is_ineffective[i])
      times[i] = race->timings[i].times;
  return rank_times(times, race->job->variant_count).is_settled;
}

size_t time_variants(const struct job *job, const struct program *program) {
  /* Shards would disturb each other. The command that gathers them does the timing. */
  if (!job->variants[0].name[0] || job->shards > 1)
    return 0;
  struct race race = {job, program, g_new0(struct timing, job->variant_count), 0, 0};
  for (size_t i = 0; i < job->variant_count; i++) {
    json_auto_t *counted = first_counted_run(job, program, &job->variants[i]);
    race.timings[i].has_failed = !counted;
  }
  double budget = (double)job->budget_seconds * 2 / 3 * (double)job->variant_count;
  message("timing the variants of %s natively: %d rounds, and more within %.0f s", program->name,
          LEAST_ROUNDS, budget);
  /* These come first, and so warm up for the others. */
  for (long round = 1; round <= MOST_ROUNDS_INSIDE && race.seconds <= budget / 10; round++)
    run_round(&race, TIMED_INSIDE, round);
  for (long round = 1; round <= MAX_ROUNDS; round++) {
    run_round(&race, TIMED_OUTSIDE, round);
    if (round >= LEAST_ROUNDS && (race.seconds >= budget || is_settled(&race)))
      break;
  }
  timings_free(job, race.timings);
  return race.failures;
}
