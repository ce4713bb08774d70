/* Which runs a job needs, their order, and their progress. Variants take turns within each repeat,
 * so that a drift in the machine's speed reaches them all. */
#include "bench/schedule.h"

#include "bench/store.h"
#include "command.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

struct agenda {
  GArray *trials; /* of struct trial, in the order of doing */
  size_t kept;    /* the runs that the folder has already, which are not among them */
  size_t done, failures;
  gint64 start; /* in GLib's monotonic microseconds */

  /* For each variant, what is known of the program that it ran last. */
  struct last_run {
    const struct program *program;
    bool ignores_rts_flags;
  } last_runs[MAX_VARIANTS];
};

/* ---- Choosing the runs ---- */

static bool is_deterministic(const struct job *job, const struct program *program) {
  return job->simulated && program->deterministic;
}

static bool starts_with_one_run(const struct job *job, const struct program *program) {
  return is_deterministic(job, program) && !job->repeats_given;
}

static void add_repeat(const struct job *job, struct agenda *agenda, const struct program *program,
                       long repeat) {
  for (size_t part = 0; part < job->part_count; part++)
    for (size_t turn = 0; turn < job->variant_count; turn++) {
      /* Each repeat starts with the next variant. */
      size_t variant = (turn + (size_t)repeat - 1) % job->variant_count;
      struct trial trial = {program, &job->variants[variant], part, repeat,
                            is_deterministic(job, program), false};
      if (store_state(job, &trial) == STORED_NOTHING)
        g_array_append_val(agenda->trials, trial);
      else
        agenda->kept++;
    }
}

static bool turned_out_to_vary(const struct job *job, const struct program *program) {
  for (size_t i = 0; i < job->variant_count; i++) {
    struct trial first = {.program = program, .variant = &job->variants[i], .repeat = 1};
    if (store_state(job, &first) == STORED_VARYING)
      return true;
  }
  return false;
}

/* The second round repeats the programs whose one run in the first proved not to be enough. */
enum round { FIRST_ROUND, SECOND_ROUND };

/* The repeats of the first round are dealt out to the shards in turn. A shard gets whole repeats,
 * so that a program's variants meet on one machine, and does the second round for its own programs.
 */
static void add_round(const struct job *job, struct agenda *agenda, enum round round) {
  long dealt = 0;
  for (size_t i = 0; i < job->program_count; i++) {
    const struct program *program = &job->programs[i];
    bool once = starts_with_one_run(job, program);
    for (long repeat = 1; repeat <= (once ? 1 : job->repeats); repeat++) {
      long shard = dealt++ % job->shards + 1;
      if (shard != job->shard)
        continue;
      if (round == FIRST_ROUND)
        add_repeat(job, agenda, program, repeat);
      else if (once && turned_out_to_vary(job, program))
        for (long further = 2; further <= job->repeats; further++)
          add_repeat(job, agenda, program, further);
    }
  }
}

/* ---- Progress: one line that is rewritten on a terminal, or else a line for each run ---- */

static void clear_progress(void) {
  if (isatty(STDERR_FILENO))
    (void)fputs("\r\033[K", stderr);
}

static void show_progress(const struct agenda *agenda, const struct trial *trial) {
  size_t done = agenda->done, count = agenda->trials->len;
  char left[48] = "", name[48];
  if (done > 0) {
    double each = (double)(g_get_monotonic_time() - agenda->start) / G_USEC_PER_SEC / (double)done;
    long seconds = (long)(each * (double)(count - done)) + 1;
    TEXT_SET(left, ", about %ld:%02ld left", seconds / 60, seconds % 60);
  }
  TEXT_SET(name, "%.24s%s%.16s", trial->program->name, trial->variant->name[0] ? " " : "",
           trial->variant->name);
  clear_progress();
  (void)fprintf(stderr, "[%zu/%zu] %s%s%s", done + 1, count, text_make_printable(name), left,
                isatty(STDERR_FILENO) ? "" : "\n");
}

/* ---- Doing the runs ---- */

/* Its counts would pass for the effect of a flag that had none. */
static struct outcome refuse_ignored_flags(const struct job *job, const struct trial *trial) {
  struct outcome outcome = {0};
  g_autofree char *flags = with_value(job->rts_flags, trial->variant);
  TEXT_SET(outcome.failure, "it ignores GHCRTS, and so %s; link it with -rtsopts",
           g_strchug(flags));
  return outcome;
}

/* A program's first run in each variant comes after the warm-ups. The trial stops being
 * deterministic if the program turns out not to take GHC's flag for that. */
static struct outcome measure(const struct job *job, struct trial *trial, struct last_run *last) {
  bool is_first = last->program != trial->program;
  if (is_first) {
    bool uses_rts_flags = trial->deterministic || job->rts_flags[0];
    last->program = trial->program;
    last->ignores_rts_flags = uses_rts_flags && trial_ignores_rts_flags(job, trial);
  }
  if (last->ignores_rts_flags)
    trial->deterministic = false;
  if (last->ignores_rts_flags && job->rts_flags[0])
    return refuse_ignored_flags(job, trial);

  for (long turn = 0; is_first && !job->simulated && turn < job->warm_ups; turn++) {
    struct outcome warm_up = trial_run(job, trial);
    if (!warm_up.report)
      return warm_up;
    json_decref(warm_up.report);
  }
  struct outcome outcome = trial_run(job, trial);
  if (trial->deterministic && outcome.refused_rts_flags) {
    trial->deterministic = false;
    return trial_run(job, trial);
  }
  return outcome;
}

static void work_through(const struct job *job, struct agenda *agenda) {
  for (; agenda->done < agenda->trials->len; agenda->done++) {
    struct trial trial = g_array_index(agenda->trials, struct trial, agenda->done);
    show_progress(agenda, &trial);
    struct outcome outcome =
        measure(job, &trial, &agenda->last_runs[trial.variant - job->variants]);
    store_save(job, &trial, &outcome);
    clear_progress();
    if (outcome.failure[0]) {
      agenda->failures++;
      message("%s%s%s failed: %s", trial.program->name, trial.variant->name[0] ? " " : "",
              trial.variant->name, outcome.failure);
    }
  }
}

size_t job_run(const struct job *job) {
  g_autoptr(GArray) trials = g_array_new(false, false, sizeof(struct trial));
  struct agenda agenda = {.trials = trials, .start = g_get_monotonic_time()};
  add_round(job, &agenda, FIRST_ROUND);
  if (agenda.kept > 0)
    message("%s has %zu of the runs already; --fresh would do them again", job->output,
            agenda.kept);
  work_through(job, &agenda);
  add_round(job, &agenda, SECOND_ROUND);
  work_through(job, &agenda);
  return agenda.failures;
}
