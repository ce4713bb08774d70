/* Makes the command and the environment of a run, and judges how it went. */
#include "bench/trial.h"

#include "bench/executable.h"
#include "bench/expected.h"
#include "command.h"
#include "process.h"
#include "report/report.h"
#include "results/fields.h"
#include "scratch.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* What a run leaves behind. */
struct capture {
  struct ending ending;
  FILE *output, *errors;
  json_t *report; /* NULL if it wrote none */
};

static char **command_for(const struct trial *trial, FILE *report) {
  g_autofree char *json_flag =
      g_strdup_printf("--papi-json=/proc/%d/fd/%d", getpid(), fileno(report));
  g_auto(GStrv) words = program_words(trial->program, trial->variant);
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  g_strv_builder_add_many(command, THIS_EXECUTABLE, "run", json_flag, "--", NULL);
  g_strv_builder_addv(command, (const char **)words);
  return g_strv_builder_end(command);
}

static char **environment_for(const struct trial *trial, const char *flags, const char *rts_flags) {
  char **environment = g_get_environ();
  g_autofree char *own = with_value(rts_flags, trial->variant);
  g_autofree char *all = g_strconcat(trial->deterministic ? "-V0 " : "", own, NULL);
  if (all[0])
    environment = g_environ_setenv(environment, "GHCRTS", all, true);
  if (trial->deterministic)
    environment = g_environ_setenv(environment, "PYTHONHASHSEED", "0", false);
  /* Or that notice would pass for the last words of a program that fails silently. */
  environment = g_environ_setenv(environment, SIMULATION_ANNOUNCED_VARIABLE, "1", true);
  return g_environ_setenv(environment, "PAPIRTS", flags, true);
}

static struct ending run_on_its_input(struct process process, const char *input) {
  struct ending ending = {.kind = ENDING_NOT_STARTED};
  process.input = input ? fopen(input, "re") : NULL;
  if (input && !process.input)
    TEXT_SET(ending.text, "cannot read %s: %s", input, g_strerror(errno));
  else
    ending = process_run(&process);
  if (process.input)
    (void)fclose(process.input);
  return ending;
}

static struct capture capture_run(const struct job *job, const struct trial *trial,
                                  const char *flags, const char *rts_flags) {
  struct capture capture = {.output = scratch_file(), .errors = scratch_file()};
  FILE *report = scratch_file();
  g_auto(GStrv) command = command_for(trial, report);
  g_auto(GStrv) environment = environment_for(trial, flags, rts_flags);
  capture.ending = run_on_its_input((struct process){.argv = (const char **)command,
                                                     .environment = environment,
                                                     .folder = trial->program->folder,
                                                     .output = capture.output,
                                                     .errors = capture.errors,
                                                     .timeout_seconds = job->timeout_seconds},
                                    trial->program->input);
  if (capture.ending.kind == ENDING_INTERRUPTED) {
    message("interrupted; the same command goes on from here");
    (void)raise(capture.ending.signal);
  }
  capture.report = json_loadf(report, 0, NULL);
  (void)fclose(report);
  return capture;
}

static void capture_free(const struct capture *capture) {
  (void)fclose(capture->output);
  (void)fclose(capture->errors);
  json_decref(capture->report);
}

/* The last thing that a program says is most often why it failed. */
static void fail_with_last_error(struct outcome *outcome, const char *cause, FILE *errors) {
  char line[256], last[256] = "";
  rewind(errors);
  while (fgets(line, sizeof line, errors))
    if (line[0] != '\n')
      TEXT_SET(last, "%.*s", (int)strcspn(line, "\n"), line);
  TEXT_SET(outcome->failure, "%s", cause);
  if (last[0])
    TEXT_APPEND(outcome->failure, " (%s)", last);
  outcome->refused_rts_flags = strstr(last, "RTS options are disabled"); /* GHC's words */
}

static struct outcome judge(const struct capture *capture, const char *expected_output) {
  struct outcome outcome = {0};
  if (capture->ending.kind == ENDING_TIMED_OUT)
    TEXT_SET(outcome.failure, "%s", capture->ending.text);
  else if (capture->ending.kind != ENDING_SUCCESS)
    fail_with_last_error(&outcome, capture->ending.text, capture->errors);
  else if (expected_output &&
           !output_is_expected(capture->output, expected_output, outcome.failure))
    return outcome;
  else if (!capture->report)
    fail_with_last_error(&outcome, "it left no report", capture->errors);
  else
    outcome.report = json_incref(capture->report);
  return outcome;
}

struct outcome trial_run(const struct job *job, const struct trial *trial) {
  struct capture capture =
      capture_run(job, trial, trial->timed ? "-ao" : job->parts[trial->part], job->rts_flags);
  struct outcome outcome = judge(&capture, trial->program->expected_output);
  capture_free(&capture);
  return outcome;
}

static bool runs_haskell(const struct trial *trial) {
  g_auto(GStrv) words = program_words(trial->program, trial->variant);
  for (char **word = words; *word; word++)
    if (names_haskell_program(*word))
      return true;
  return false;
}

static bool mentions(FILE *file, const char *text) {
  char line[1024];
  rewind(file);
  while (fgets(line, sizeof line, file))
    if (strstr(line, text))
      return true;
  return false;
}

/* A runtime that ignores GHCRTS does not say so. It is therefore given a flag that does not exist,
 * at which a runtime that reads GHCRTS stops and complains; a shell may hide the exit status, but
 * not the complaint. A program that ignores GHCRTS also ignores papirts's flags, so its report has
 * no host. */
bool trial_ignores_rts_flags(const struct job *job, const struct trial *trial) {
  static const char unknown_flag[] = "--no-such-flag";
  if (!runs_haskell(trial))
    return false;
  struct capture capture = capture_run(job, trial, "-ao", unknown_flag);
  bool went_on = capture.ending.kind == ENDING_SUCCESS && !mentions(capture.errors, unknown_flag) &&
                 !mentions(capture.output, unknown_flag);
  const char *host = json_text_at(json_object_get(capture.report, "host"), "name");
  bool ignores = went_on && g_strcmp0(host, NO_HOST) == 0;
  capture_free(&capture);
  return ignores;
}
