/* Each trial runs in a child, whose output and report go to nameless files. */
#include "doctor/trials.h"

#include "base/paths.h"
#include "command.h"
#include "doctor/workload.h"
#include "papi/simulator.h"
#include "papirts.h"
#include "protocol/handover.h"
#include "report/json_text.h"
#include "report/report.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Set for a copy of this command, to one of the four after it. */
#define PROBE_VARIABLE "PAPIRTS_DOCTOR_PROBE"
#define PROBE_SIMULATOR "simulator"
#define PROBE_PRELOAD "preload"
#define PROBE_WORK "work"
#define PROBE_EVENTS "events"

static bool is_preloaded(void) {
  handover_function *hand_over = NULL;
  *(void **)&hand_over = dlsym(RTLD_DEFAULT, HANDOVER_FUNCTION);
  return hand_over && hand_over();
}

/* Many periods' worth, of both CPU time and instructions, on the fastest CPU. */
static bool work_as_linked_program(void) {
  papirts_config config = {.size = sizeof config, .options = PAPIRTS_MAY_RESTART};
  if (papirts_init(NULL, NULL, &config) != PAPIRTS_OK)
    return false;
  for (volatile int step = 0; step < 20000000; step++)
    continue;
  return true;
}

void act_as_probe_if_asked(void) {
  const char *probe = getenv(PROBE_VARIABLE);
  if (!probe)
    return;
  bool went_well = false;
  if (strcmp(probe, PROBE_SIMULATOR) == 0)
    went_well = simulator_running(&(struct sim_setup){0});
  else if (strcmp(probe, PROBE_PRELOAD) == 0)
    went_well = is_preloaded();
  else if (strcmp(probe, PROBE_EVENTS) == 0)
    went_well = papirts_init(NULL, NULL, NULL) == PAPIRTS_OK && cause_every_event();
  else
    went_well = work_as_linked_program();
  exit(went_well ? EXIT_FINE : EXIT_TROUBLE);
}

struct trial {
  const char *probe, *flags; /* each may be NULL */
  const char *const *argv;   /* NULL: this command again, under the simulator */

  char output[FINDING_SIZE]; /* its beginning */
  json_t *report;            /* if it had flags and wrote one; the caller frees */
};

static noreturn void start(const struct trial *trial, FILE *output, FILE *report) {
  dup2(fileno(output), STDOUT_FILENO);
  dup2(fileno(output), STDERR_FILENO);
  unsetenv("PAPIRTS");
  if (trial->flags)
    setenv("PAPIRTS", format_text("%s --papi-json=/dev/fd/%d", trial->flags, fileno(report)), true);
  if (trial->probe)
    setenv(PROBE_VARIABLE, trial->probe, true);
  if (trial->argv)
    execv(trial->argv[0], (char *const *)trial->argv);
  else
    simulator_restart(
        &(struct sim_setup){SIM_MODEL_L1, {{1024, 1, 64}, {2048, 1, 64}, {4096, 1, 64}}});
  perror("it cannot be started");
  _exit(EXIT_TROUBLE);
}

static bool succeeds(struct trial *trial) {
  FILE *output = need(tmpfile()), *report = need(tmpfile());
  (void)fflush(stdout);
  pid_t child = fork();
  if (child == 0)
    start(trial, output, report);
  int status = -1;
  if (child > 0)
    waitpid(child, &status, 0);
  rewind(output);
  rewind(report);
  trial->output[fread(trial->output, 1, FINDING_SIZE - 1, output)] = '\0';
  trial->report = json_loadf(report, 0, NULL);
  (void)fclose(output);
  (void)fclose(report);
  return status == 0;
}

bool counts_nothing(const char *source, const char *event) {
  char flags[REASON_SIZE];
  TEXT_SET(flags, "--papi-source=%s -a+%s", source, event);
  struct trial trial = {.probe = PROBE_EVENTS,
                        .flags = flags,
                        .argv = (const char *[]){"/proc/self/exe", "doctor", NULL}};
  bool ran = succeeds(&trial);
  const json_t *described = json_object_get(json_object_get(trial.report, "events"), event);
  const char *status = json_text_at(described, "status");
  bool is_silent = ran && status && strcmp(status, status_names[STATUS_UNAVAILABLE]) == 0;
  json_decref(trial.report);
  return is_silent;
}

enum verdict check_simulator(char *finding) {
  struct trial trial = {.probe = PROBE_SIMULATOR};
  if (simulator_problem())
    return FOUND(FAILS, "%s", simulator_problem());
  if (!succeeds(&trial))
    return FOUND(FAILS, "the simulator does not run; build papirts again with this Valgrind. %s",
                 trial.output);
  return FOUND(WORKS, "caches, the TLB and branches can be simulated");
}

/* Adds to the finding how the event is sampled, or why not. */
static bool try_sampling(const char *event, char *finding) {
  char flags[REASON_SIZE];
  TEXT_SET(flags, "--papi-sample=%s:200003", event);
  struct trial trial = {.probe = PROBE_WORK,
                        .flags = flags,
                        .argv = (const char *[]){"/proc/self/exe", "doctor", NULL}};
  succeeds(&trial);
  const json_t *profile = json_object_get(trial.report, "profile");
  const char *reason = profile ? json_text_at(profile, "reason") : trial.output;
  bool has_samples = json_integer_value(json_object_get(profile, "samples")) > 0;
  text_append(finding, FINDING_SIZE, "%s%s ", finding[0] ? "; " : "", event);
  if (has_samples)
    text_append(finding, FINDING_SIZE, "(%s)", json_text_at(profile, "status"));
  else
    text_append(finding, FINDING_SIZE, "(unavailable: %s)", reason ? reason : "no sample came");
  json_decref(trial.report);
  return has_samples;
}

/* One event of the kernel's, and one of the CPU's. */
enum verdict check_sampling(char *finding) {
  finding[0] = '\0';
  bool by_kernel = try_sampling("cpu-time-ns", finding);
  if (try_sampling("instructions", finding) != by_kernel)
    return LIMITED;
  return by_kernel ? WORKS : FAILS;
}

/* The usual command of each runtime, with arguments that start it and run nothing. */
static const char *const runtimes[][3] = {{"guile", "-c", ""},
                                          {"ocaml", "-version"},
                                          {"python3", "-c", ""},
                                          {"ruby", "-e", ""},
                                          {"java", "-version"}};

static void try_runtime(const char *const *words, char *split, char *unsplit) {
  struct trial trial = {
      .flags = "-ao",
      .argv = (const char *[]){"/proc/self/exe", "run", words[0], words[1], words[2], NULL}};
  bool is_installed = succeeds(&trial);
  const char *host = json_text_at(json_object_get(trial.report, "host"), "name");
  char *list = host && strcmp(host, NO_HOST) != 0 ? split : unsplit;
  if (is_installed)
    text_append(list, REASON_SIZE, "%s%s", list[0] ? ", " : "", words[0]);
  json_decref(trial.report);
}

enum verdict check_run(char *finding) {
  char *self = realpath("/proc/self/exe", NULL), split[REASON_SIZE] = "", unsplit[REASON_SIZE] = "";
  if (!self)
    return FOUND(FAILS, "papirts run needs /proc; mount it");
  struct trial trial = {
      .probe = PROBE_PRELOAD,
      .argv = (const char *[]){self, "run", "-ao", "-s/dev/null", self, "doctor", NULL}};
  bool gets_in = succeeds(&trial);
  free(self);
  if (!gets_in)
    return FOUND(FAILS, "%s",
                 trial.output[0] ? trial.output
                                 : "papirts cannot get into a program; that takes LD_PRELOAD, and "
                                   "the /proc of this PID namespace");
  for (size_t i = 0; i < COUNT_OF(runtimes); i++)
    try_runtime(runtimes[i], split, unsplit);
  text_set(finding, FINDING_SIZE, "unmodified programs are counted%s%s",
           split[0] ? ", and split for " : "", split);
  if (unsplit[0])
    text_append(finding, FINDING_SIZE,
                "; totals only for %s, whose host needs what docs/runtimes.md says", unsplit);
  return unsplit[0] ? LIMITED : WORKS;
}

enum verdict check_ghc(char *finding) {
  char *script = format_text("%s/ghc/check.sh", libexec_folder());
  struct trial trial = {.argv = (const char *[]){script, NULL}};
  enum verdict verdict = succeeds(&trial) ? WORKS : FAILS;
  free(script);
  return FOUND(verdict, "%s", trial.output);
}
