/* The order of a job's runs, their progress, and their files. Variants take turns within each
 * repeat, so that a drift in the machine's speed reaches them all. */
#include "bench/trial.h"

#include "command.h"
#include "report/file.h"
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

/* A run that failed is tried again. */
static bool is_done(const struct job *job, const struct trial *trial) {
  char *file = file_of(job, trial);
  json_t *document = json_load_file(file, 0, NULL);
  bool done = json_object_get(document, "phases") != NULL;
  json_decref(document);
  free(file);
  return done;
}

/* A shard gets whole repeats of a program, so that its variants meet on one machine. */
static struct trial *list_trials(const struct job *job, size_t *count) {
  struct trial *trials = NULL;
  long unit = 0;
  for (const struct program *program = job->programs; program < job->programs + job->program_count;
       program++) {
    bool once = job->simulated && program->deterministic && !job->repeats_given;
    for (long repeat = 1; repeat <= (once ? 1 : job->repeats); repeat++) {
      if (unit++ % job->shards != job->shard - 1)
        continue;
      for (size_t step = 0; step < job->variant_count * job->part_count; step++) {
        size_t variant = (step + (size_t)repeat - 1) % job->variant_count;
        struct trial trial = {program, &job->variants[variant], step / job->variant_count, repeat,
                              once};
        if (is_done(job, &trial))
          continue;
        trials = need(reallocarray(trials, *count + 1, sizeof trial));
        trials[(*count)++] = trial;
      }
    }
  }
  return trials;
}

static void save(const struct job *job, const struct trial *trial, json_t *report,
                 const char *failure) {
  json_t *document = report
                         ? report
                         : need(json_pack("{ss si s{} so}", "format", FAILURE_FORMAT, "version",
                                          REPORT_VERSION, "program", "reason", json_text(failure)));
  json_put(json_object_get(document, "program"), "name", json_text(trial->program->name));
  json_put(document, "bench",
           json_pack("{so si si sb}", "variant", json_text(trial->variant->name), "repeat",
                     (int)trial->repeat, "part", (int)trial->part + 1, "deterministic",
                     trial->deterministic));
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
  char left[48] = "";
  long seconds = done ? (long)(elapsed / (double)done * (double)(count - done)) + 1 : 0;
  if (done)
    TEXT_SET(left, ", about %ld:%02ld left", seconds / 60, seconds % 60);
  clear_progress();
  (void)fprintf(stderr, "[%zu/%zu] %.24s%s%.16s%s%s", done + 1, count, trial->program->name,
                trial->variant->name[0] ? " " : "", trial->variant->name, left,
                isatty(STDERR_FILENO) ? "" : "\n");
}

size_t job_run(const struct job *job) {
  size_t count = 0, failures = 0;
  struct trial *trials = list_trials(job, &count);
  const struct program *warm[MAX_VARIANTS] = {0};
  double start = now();
  (void)signal(SIGCHLD, SIG_DFL);
  for (size_t i = 0; i < count; i++) {
    const struct trial *trial = &trials[i];
    const struct program **warmed = &warm[trial->variant - job->variants];
    char failure[REASON_SIZE] = "";
    show_progress(trial, i, count, now() - start);
    for (long turn = 0;
         *warmed != trial->program && !job->simulated && turn < job->warm_ups && !failure[0];
         turn++)
      json_decref(trial_run(job, trial, failure));
    *warmed = trial->program;
    save(job, trial, failure[0] ? NULL : trial_run(job, trial, failure), failure);
    clear_progress();
    if (failure[0]) {
      message("%s%s%s failed: %s", trial->program->name, trial->variant->name[0] ? " " : "",
              trial->variant->name, failure);
      failures++;
    }
  }
  free(trials);
  return failures;
}
