/* Which runs a job needs, and their order. Variants take turns within each repeat, so that a drift
 * in the machine's speed reaches them all. */
#include "bench/schedule.h"

#include "bench/folder.h"
#include "bench/precision.h"
#include "bench/progress.h"
#include "bench/race.h"
#include "bench/sameness.h"
#include "bench/store.h"
#include "command.h"

/* Without --repeats. Two runs of a program that tosses a coin tie every other time. */
enum { RUNS_THAT_TIE = 3, LEAST_RUNS = 5, MOST_RUNS = 100 };

/* The runs of one program in one variant. */
struct lane {
  json_t *first_report; /* of the first run that this command made, perhaps a warm-up */
  struct precision precision;
  gint64 last_start; /* in GLib's monotonic microseconds */
  bool is_warm, has_failed, has_enough;
};

struct agenda {
  const struct job *job;
  struct progress progress;
  size_t kept, failures;
  struct lane lanes[MAX_VARIANTS]; /* of the program whose turn it is */
};

/* ---- One run ---- */

static void tell_failure(struct agenda *agenda, struct lane *lane, const struct trial *trial,
                         const struct outcome *outcome) {
  lane->has_failed = true;
  agenda->failures++;
  progress_clear();
  message("%s%s%s failed: %s", trial->program->name, trial->variant->name[0] ? " " : "",
          trial->variant->name, outcome->failure);
}

/* A program that is rebuilt while the job runs would put two builds into one mean. */
static struct outcome run_in_lane(const struct job *job, struct lane *lane,
                                  const struct trial *trial) {
  struct outcome outcome = trial_run(job, trial);
  if (!outcome.report)
    return outcome;
  if (!lane->first_report)
    lane->first_report = json_incref(outcome.report);
  outcome_require_same(&outcome, lane->first_report);
  return outcome;
}

/* Fills the caches, and shows what the command runs today. Stored runs need that even with
 * --warm-up=0. */
static bool warm_up(const struct job *job, struct lane *lane, struct trial trial,
                    struct outcome *outcome) {
  g_autoptr(GPtrArray) stored = files_of_program(job, trial.program, trial.variant);
  trial.is_warm_up = true;
  for (long turn = 0; turn < MAX(job->warm_ups, stored->len > 0); turn++) {
    *outcome = run_in_lane(job, lane, &trial);
    if (!outcome->report)
      return false;
    g_clear_pointer(&outcome->report, json_decref);
  }
  if (lane->first_report)
    store_require_same(job, &trial, lane->first_report);
  return lane->is_warm = true;
}

/* The simulator gives every run the same addresses, which leaves the clock's second as the only
 * seed of Lua's hashes, and of many a random generator. Runs within one second would be copies. */
static void wait_for_another_second(struct lane *lane) {
  gint64 wait = lane->last_start + G_USEC_PER_SEC - g_get_monotonic_time();
  if (lane->last_start > 0 && wait > 0)
    g_usleep((gulong)wait);
  lane->last_start = g_get_monotonic_time();
}

static void reuse(struct agenda *agenda, struct lane *lane, const json_t *stored) {
  if (!executable_is_known(stored) || !executable_is_known(lane->first_report))
    folder_refuse(agenda->job, "it is not known which executable ran");
  precision_add(&lane->precision, stored);
  agenda->kept++;
}

static void do_trial(struct agenda *agenda, struct lane *lane, const struct trial *trial) {
  const struct job *job = agenda->job;
  json_auto_t *stored = store_load(job, trial);
  struct outcome outcome = {0};
  if (!stored || !lane->is_warm)
    progress_show(&agenda->progress, trial);
  if (lane->is_warm || warm_up(job, lane, *trial, &outcome)) {
    if (stored) {
      reuse(agenda, lane, stored);
      return;
    }
    if (job->simulated)
      wait_for_another_second(lane);
    outcome = run_in_lane(job, lane, trial);
  }
  if (outcome.report)
    precision_add(&lane->precision, outcome.report);
  else
    tell_failure(agenda, lane, trial, &outcome);
  if (!stored)
    store_save(job, trial, &outcome);
}

/* ---- One program ---- */

static void do_repeat(struct agenda *agenda, const struct program *program, long repeat) {
  const struct job *job = agenda->job;
  for (size_t part = 0; part < job->part_count; part++)
    for (size_t turn = 0; turn < job->variant_count; turn++) {
      /* Each repeat starts with the next variant. */
      size_t variant = (turn + (size_t)repeat - 1) % job->variant_count;
      struct lane *lane = &agenda->lanes[variant];
      struct trial trial = {
          .program = program, .variant = &job->variants[variant], .part = part, .repeat = repeat};
      if (!lane->has_failed && !lane->has_enough)
        do_trial(agenda, lane, &trial);
      agenda->progress.done += job->repeats_given;
    }
}

static bool is_settled(const struct lane *lane, const struct program *program, long runs) {
  double percent = 0;
  if (runs >= RUNS_THAT_TIE && !program->varies && precision_is_exact(&lane->precision))
    return true;
  return runs >= LEAST_RUNS && !precision_widest(&lane->precision, &percent);
}

/* A stored run or failure comes next. The table will show it, so it cannot be passed over. */
static bool has_next_file(const struct job *job, const struct program *program, size_t variant,
                          long runs) {
  struct trial next = {.program = program, .variant = &job->variants[variant], .repeat = runs + 1};
  g_autofree char *file = file_of_trial(job, &next);
  return g_file_test(file, G_FILE_TEST_EXISTS);
}

static bool needs_more(struct agenda *agenda, const struct program *program, long runs) {
  const struct job *job = agenda->job;
  bool any = false;
  for (size_t i = 0; i < job->variant_count; i++) {
    struct lane *lane = &agenda->lanes[i];
    bool is_done = lane->has_failed || lane->has_enough ||
                   (is_settled(lane, program, runs) && !has_next_file(job, program, i, runs));
    /* Measured variants go on together, to keep taking turns. */
    lane->has_enough = is_done && job->simulated;
    any = any || !is_done;
  }
  return any;
}

static void tell_widest(const struct agenda *agenda, const struct program *program, long runs) {
  const struct job *job = agenda->job;
  for (size_t i = 0; i < job->variant_count; i++) {
    double percent = 0;
    const char *metric = precision_widest(&agenda->lanes[i].precision, &percent);
    const char *variant = job->variants[i].name;
    progress_clear();
    if (metric && !agenda->lanes[i].has_failed)
      message("%s%s%s: the budget ended after %ld runs, with %s still at ±%.1f%%; %s",
              program->name, variant[0] ? " " : "", variant, runs, metric, percent,
              runs >= MOST_RUNS ? "--repeats can ask for more" : "raise --budget for more");
  }
}

static void repeat_until_narrow(struct agenda *agenda, const struct program *program) {
  const struct job *job = agenda->job;
  gint64 budget = (gint64)job->budget_seconds * (gint64)job->variant_count * G_USEC_PER_SEC;
  gint64 start = g_get_monotonic_time();
  for (long runs = 0; needs_more(agenda, program, runs); runs++) {
    gint64 spent = g_get_monotonic_time() - start;
    if (runs >= MOST_RUNS || (runs >= LEAST_RUNS && spent + spent / runs >= budget)) {
      tell_widest(agenda, program, runs);
      break;
    }
    do_repeat(agenda, program, runs + 1);
  }
  agenda->progress.done++;
}

static void finish_program(struct agenda *agenda, const struct program *program) {
  const struct job *job = agenda->job;
  progress_clear();
  agenda->failures += time_variants(job, program);
  agenda->failures += trial_clean_up(job, program);
  for (size_t i = 0; i < job->variant_count; i++) {
    struct lane *lane = &agenda->lanes[i];
    /* Another shard may have stored runs of another build meanwhile. */
    if (job->shards > 1 && lane->first_report)
      store_require_same(job, &(struct trial){.program = program, .variant = &job->variants[i]},
                         lane->first_report);
    json_decref(lane->first_report);
    precision_free(&lane->precision);
    *lane = (struct lane){0};
  }
}

/* ---- The job ---- */

/* With --repeats, a share is one repeat of a program, so that its variants meet on one machine.
 * Without, it is a whole program, since only its runs tell how many are needed. The shares are
 * dealt out to the shards in turn. */
size_t job_run(const struct job *job) {
  long per_program = job->repeats_given ? job->repeats : 1;
  long shares = (long)job->program_count * per_program;
  size_t own_shares = (size_t)((shares - job->shard + job->shards) / job->shards);
  size_t steps_in_share = job->repeats_given ? job->part_count * job->variant_count : 1;
  struct agenda agenda = {
      .job = job,
      .progress = {.steps = own_shares * steps_in_share, .start = g_get_monotonic_time()}};

  for (long share = job->shard - 1; share < shares; share += job->shards) {
    const struct program *program = &job->programs[share / per_program];
    if (job->repeats_given)
      do_repeat(&agenda, program, share % per_program + 1);
    else
      repeat_until_narrow(&agenda, program);
    if ((share + job->shards) / per_program != share / per_program)
      finish_program(&agenda, program);
  }
  if (agenda.kept > 0)
    message("%s had %zu of the runs already, of the same executables", job->output, agenda.kept);
  return agenda.failures;
}
