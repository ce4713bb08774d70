/* The order of a job's runs, their progress, and their files. Variants take turns within each
 * repeat, so that a drift in the machine's speed reaches them all. */
#include "bench/trial.h"

#include "base/file.h"
#include "command.h"
#include "report/json_text.h"
#include "results/reader.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char *file_of(const struct job *job, const struct trial *trial) {
  char *folder = folder_of_variant(job, trial->variant),
       *name = escaped_for_file(trial->program->name);
  char *file = format_text("%s/%s.%ld.%zu.json", folder, name, trial->repeat, trial->part + 1);
  free(name);
  free(folder);
  return file;
}

enum state { TO_DO, DONE, DONE_BUT_VARIES };

/* A run that failed is tried again. */
static enum state state_of(const struct job *job, const struct trial *trial) {
  char *file = file_of(job, trial);
  json_t *document = json_load_file(file, 0, NULL);
  enum state state = !json_object_get(document, "phases") ? TO_DO
                     : stored_run_repeats(document)       ? DONE
                                                          : DONE_BUT_VARIES;
  json_decref(document);
  free(file);
  return state;
}

struct agenda {
  struct trial *trials;
  size_t count, kept; /* the second are in the folder already */
};

static void add_repeat(const struct job *job, struct agenda *agenda, const struct program *program,
                       long repeat, bool deterministic) {
  for (size_t step = 0; step < job->variant_count * job->part_count; step++) {
    size_t variant = (step + (size_t)repeat - 1) % job->variant_count;
    struct trial trial = {program, &job->variants[variant], step / job->variant_count, repeat,
                          deterministic};
    if (state_of(job, &trial) != TO_DO) {
      agenda->kept++;
      continue;
    }
    agenda->trials = need(reallocarray(agenda->trials, agenda->count + 1, sizeof trial));
    agenda->trials[agenda->count++] = trial;
  }
}

static bool turned_out_to_vary(const struct job *job, const struct program *program) {
  for (size_t i = 0; i < job->variant_count; i++)
    if (state_of(job, &(struct trial){program, &job->variants[i], 0, 1, true}) == DONE_BUT_VARIES)
      return true;
  return false;
}

/* A shard gets whole repeats of a program, so that its variants meet on one machine. The second
 * round repeats the programs whose one run proved not to be enough, in the shard that did it. */
static void add_round(const struct job *job, struct agenda *agenda, bool is_second) {
  long unit = 0;
  for (const struct program *program = job->programs; program < job->programs + job->program_count;
       program++) {
    bool deterministic = job->simulated && program->deterministic;
    bool once = deterministic && !job->repeats_given;
    for (long repeat = 1; repeat <= (once ? 1 : job->repeats); repeat++) {
      if (unit++ % job->shards != job->shard - 1)
        continue;
      if (!is_second)
        add_repeat(job, agenda, program, repeat, deterministic);
      else if (once && turned_out_to_vary(job, program))
        for (long more = 2; more <= job->repeats; more++)
          add_repeat(job, agenda, program, more, deterministic);
    }
  }
}

static void save(const struct job *job, const struct trial *trial, json_t *report,
                 const char *failure) {
  json_t *document = report
                         ? report
                         : need(json_pack("{ss si s{} so}", "format", FAILURE_FORMAT, "version",
                                          REPORT_VERSION, "program", "reason", json_text(failure)));
  json_put(json_object_get(document, "program"), "name", json_text(trial->program->name));
  json_put(document, "bench",
           json_pack("{so si si sb si}", "variant", json_text(trial->variant->name), "repeat",
                     (int)trial->repeat, "part", (int)trial->part + 1, "deterministic",
                     trial->deterministic, "programs", (int)job->program_count));
  char *text = need(json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(6))),
       *file = file_of(job, trial);
  if (!file_replace(file, text, strlen(text)))
    fatal("cannot write %s: %s", file, strerror(errno));
  free(file);
  free(text);
  json_decref(document);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void clear_progress(void) {
  if (isatty(STDERR_FILENO))
    (void)fputs("\r\033[K", stderr);
}

static void show_progress(const struct trial *trial, size_t done, size_t count, double elapsed) {
  char left[48] = "", name[48];
  long seconds = done ? (long)(elapsed / (double)done * (double)(count - done)) + 1 : 0;
  if (done)
    TEXT_SET(left, ", about %ld:%02ld left", seconds / 60, seconds % 60);
  TEXT_SET(name, "%.24s%s%.16s", trial->program->name, trial->variant->name[0] ? " " : "",
           trial->variant->name);
  clear_progress();
  (void)fprintf(stderr, "[%zu/%zu] %s%s%s", done + 1, count, text_make_printable(name), left,
                isatty(STDERR_FILENO) ? "" : "\n");
}

/* What is known of the program that a variant ran last. */
struct acquaintance {
  const struct program *program;
  bool ignores_rts_flags;
};

/* Its counts would pass for the effect of a flag that had none. */
static void refuse_ignored_flags(const struct job *job, const struct trial *trial, char *failure) {
  char *flags = with_value(job->rts_flags, trial->variant);
  text_set(failure, REASON_SIZE, "it ignores GHCRTS, and so %s; link it with -rtsopts",
           flags + strspn(flags, " "));
  free(flags);
}

/* Returns whether the run went well. */
static bool run_and_save(const struct job *job, struct trial trial, struct acquaintance *known) {
  char failure[REASON_SIZE] = "";
  bool is_new = known->program != trial.program, warm_up = is_new && !job->simulated;
  bool uses_rts_flags = trial.deterministic || job->rts_flags[0];
  if (is_new)
    *known = (struct acquaintance){trial.program,
                                   uses_rts_flags && trial_ignores_rts_flags(job, &trial)};
  if (known->ignores_rts_flags) {
    trial.deterministic = false;
    if (job->rts_flags[0])
      refuse_ignored_flags(job, &trial, failure);
  }
  for (long turn = 0; warm_up && turn < job->warm_ups && !failure[0]; turn++)
    json_decref(trial_run(job, &trial, failure));
  json_t *report = failure[0] ? NULL : trial_run(job, &trial, failure);
  /* A Haskell program that was linked without -rtsopts refuses -V0. */
  if (trial.deterministic && strstr(failure, "RTS options are disabled")) {
    trial.deterministic = false;
    failure[0] = '\0';
    report = trial_run(job, &trial, failure);
  }
  save(job, &trial, report, failure);
  clear_progress();
  if (failure[0])
    message("%s%s%s failed: %s", trial.program->name, trial.variant->name[0] ? " " : "",
            trial.variant->name, failure);
  return !failure[0];
}

size_t job_run(const struct job *job) {
  struct agenda agenda = {0};
  struct acquaintance known[MAX_VARIANTS] = {0};
  size_t done = 0, failures = 0;
  double start = now();
  (void)signal(SIGCHLD, SIG_DFL);
  for (int round = 0; round < 2; round++) {
    add_round(job, &agenda, round > 0);
    if (round == 0 && agenda.kept > 0)
      message("%s has %zu of the runs already; --fresh would do them again", job->output,
              agenda.kept);
    for (; done < agenda.count; done++) {
      const struct trial *trial = &agenda.trials[done];
      show_progress(trial, done, agenda.count, now() - start);
      failures += !run_and_save(job, *trial, &known[trial->variant - job->variants]);
    }
  }
  free(agenda.trials);
  return failures;
}
