/* Starts a run in a process group of its own, waits for it, and checks how it went. */
#include "bench/trial.h"

#include "bench/executable.h"
#include "command.h"
#include "report/json_text.h"
#include "report/report.h"
#include "results/input.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Nameless, so that nothing is left behind however we end. */
struct scratch {
  FILE *output, *errors, *report;
};

static noreturn void start(const struct job *job, const struct trial *trial,
                           const struct scratch *scratch) {
  const struct program *program = trial->program;
  size_t count = 0;
  while (program->argv[count])
    count++;
  char **argv = need(calloc(count + 5, sizeof *argv));
  argv[0] = "papirts";
  argv[1] = "run";
  argv[2] = format_text("--papi-json=/proc/%d/fd/%d", getppid(), fileno(scratch->report));
  argv[3] = "--";
  for (size_t i = 0; i < count; i++)
    argv[4 + i] = with_value(program->argv[i], trial->variant);
  char *rts_flags = with_value(job->rts_flags, trial->variant);
  if (rts_flags[0] || trial->deterministic)
    setenv("GHCRTS", format_text("%s%s", trial->deterministic ? "-V0 " : "", rts_flags), true);
  if (trial->deterministic)
    setenv("PYTHONHASHSEED", "0", false);
  setenv("PAPIRTS", job->parts[trial->part], true);

  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(fileno(scratch->output), STDOUT_FILENO);
  dup2(fileno(scratch->errors), STDERR_FILENO);
  if (dup2(open(program->input ? program->input : "/dev/null", O_RDONLY | O_CLOEXEC),
           STDIN_FILENO) >= 0 &&
      (!program->folder || chdir(program->folder) == 0))
    execv("/proc/self/exe", argv);
  perror("cannot start it");
  _exit(EXIT_TROUBLE);
}

/* Returns false at the time-out. */
static bool run_and_wait(const struct job *job, const struct trial *trial,
                         const struct scratch *scratch, int *status) {
  static const int awaited[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
  sigset_t signals, old_mask;
  sigemptyset(&signals);
  for (size_t i = 0; i < COUNT_OF(awaited); i++) {
    struct sigaction action;
    if (sigaction(awaited[i], NULL, &action) == 0 &&
        action.sa_handler != SIG_IGN) /* as under nohup */
      sigaddset(&signals, awaited[i]);
  }
  sigprocmask(SIG_BLOCK, &signals, &old_mask);
  pid_t child = fork();
  if (child < 0)
    fatal("cannot start %s: %s", trial->program->name, strerror(errno));
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    start(job, trial, scratch);
  }
  setpgid(child, child);
  int received = 0;
  pid_t ended = 0;
  do
    received = sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = job->timeout_seconds});
  while ((received == SIGCHLD && (ended = waitpid(child, status, WNOHANG)) == 0) ||
         (received < 0 && errno == EINTR));
  if (ended == 0) {
    kill(-child, SIGKILL);
    waitpid(child, status, 0);
  }
  sigprocmask(SIG_SETMASK, &old_mask, NULL);
  if (received > 0 && received != SIGCHLD) {
    message("interrupted; the same command goes on from here");
    (void)raise(received);
  }
  return ended != 0;
}

/* An expected output may have been saved with CRLF. */
static int next_byte(FILE *file) {
  int byte = getc(file);
  return byte == '\r' ? getc(file) : byte;
}

static void skip_byte_order_mark(FILE *file) {
  char start[4] = "";
  rewind(file);
  if (!fgets(start, sizeof start, file) || strcmp(start, BYTE_ORDER_MARK) != 0)
    rewind(file);
}

static bool check_output(FILE *output, const char *path, char *failure) {
  FILE *expected = fopen(path, "re");
  if (!expected)
    return FAIL(failure, "cannot read %s", path);
  skip_byte_order_mark(output);
  skip_byte_order_mark(expected);
  int line = 1, ours = 0, theirs = 0;
  while ((ours = next_byte(output)) == (theirs = next_byte(expected)) && ours != EOF)
    line += ours == '\n';
  (void)fclose(expected);
  return ours == theirs || FAIL(failure, "its output differs from %s at line %d", path, line);
}

static void append_last_error(FILE *errors, char *failure) {
  char line[256], last[256] = "";
  rewind(errors);
  while (fgets(line, sizeof line, errors))
    if (line[0] != '\n' && !strstr(line, ": simulating, "))
      TEXT_SET(last, "%.*s", (int)strcspn(line, "\n"), line);
  if (last[0])
    text_append(failure, REASON_SIZE, " (%s)", last);
}

static FILE *scratch_file(void) {
  FILE *file = tmpfile();
  if (!file)
    fatal("cannot make a temporary file: %s", strerror(errno));
  fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
  return file;
}

static struct scratch scratch_open(void) {
  return (struct scratch){scratch_file(), scratch_file(), scratch_file()};
}

static void scratch_close(const struct scratch *scratch) {
  (void)fclose(scratch->output);
  (void)fclose(scratch->errors);
  (void)fclose(scratch->report);
}

json_t *trial_run(const struct job *job, const struct trial *trial, char *failure) {
  struct scratch scratch = scratch_open();
  const char *expected = trial->program->expected_output;
  json_t *report = NULL;
  int status = 0;
  if (!run_and_wait(job, trial, &scratch, &status)) {
    text_set(failure, REASON_SIZE, "it took more than %ld s", job->timeout_seconds);
  } else if (status != 0) {
    text_set(failure, REASON_SIZE,
             WIFEXITED(status) ? "it exited with status %d" : "it was killed by signal %d",
             WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    append_last_error(scratch.errors, failure);
  } else if ((!expected || check_output(scratch.output, expected, failure)) &&
             !(report = json_loadf(scratch.report, 0, NULL))) {
    text_set(failure, REASON_SIZE, "it left no report");
    append_last_error(scratch.errors, failure);
  }
  scratch_close(&scratch);
  return report;
}

static bool runs_haskell(const struct trial *trial) {
  bool found = false;
  for (char **argument = trial->program->argv; *argument && !found; argument++) {
    char *word = with_value(*argument, trial->variant);
    found = names_haskell_program(word);
    free(word);
  }
  return found;
}

static bool mentions(FILE *file, const char *text) {
  char line[1024];
  rewind(file);
  while (fgets(line, sizeof line, file))
    if (strstr(line, text))
      return true;
  return false;
}

/* Under ignoreAll the runtime says nothing, so it is given a flag at which one that reads them
 * stops. A shell may hide that status, but not the complaint. A program that ignores them ignores
 * papirts's flags too, so its report has no host. */
bool trial_ignores_rts_flags(const struct job *job, const struct trial *trial) {
  if (!runs_haskell(trial))
    return false;
  struct job probe = *job;
  probe.rts_flags = "--no-such-flag";
  probe.parts[trial->part] = "-ao";
  struct scratch scratch = scratch_open();
  int status = 0;
  bool went_on = run_and_wait(&probe, trial, &scratch, &status) && status == 0 &&
                 !mentions(scratch.errors, probe.rts_flags) &&
                 !mentions(scratch.output, probe.rts_flags);
  json_t *report = json_loadf(scratch.report, 0, NULL);
  const char *host = json_text_at(json_object_get(report, "host"), "name");
  bool ignores = went_on && host && strcmp(host, NO_HOST) == 0;
  json_decref(report);
  scratch_close(&scratch);
  return ignores;
}
