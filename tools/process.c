/* Starts a command and waits for it. */
#include "process.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};

/* A command in a group of its own does not get the terminal's signals, so we wait for them. */
struct signals {
  sigset_t awaited; /* SIGCHLD, and the interruptions that we do not ignore, as under nohup */
  sigset_t old_mask;
};

static void block_signals(struct signals *signals) {
  sigemptyset(&signals->awaited);
  sigaddset(&signals->awaited, SIGCHLD);
  for (size_t i = 0; i < COUNT_OF(interruptions); i++) {
    struct sigaction action;
    if (sigaction(interruptions[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&signals->awaited, interruptions[i]);
  }
  sigprocmask(SIG_BLOCK, &signals->awaited, &signals->old_mask);
}

/* Runs in the child, before exec. GLib has by then reset the signals that we ignore. */
static void enter_own_group(void *data) {
  const struct signals *signals = data;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (size_t i = 0; i < COUNT_OF(interruptions); i++)
    if (!sigismember(&signals->awaited, interruptions[i]))
      (void)signal(interruptions[i], SIG_IGN);
  sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

static struct ending ending_of(int status) {
  struct ending ending = {.kind = ENDING_SUCCESS};
  if (WIFSIGNALED(status)) {
    ending = (struct ending){.kind = ENDING_KILLED, .signal = WTERMSIG(status)};
    TEXT_SET(ending.text, "it was killed by signal %d", ending.signal);
  } else if (status != 0) {
    ending.kind = ENDING_BAD_STATUS;
    TEXT_SET(ending.text, "it exited with status %d", WEXITSTATUS(status));
  }
  return ending;
}

static struct ending wait_without_limit(pid_t child) {
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;
  return ending_of(status);
}

/* The next of the signals, or -1 at the deadline, which is in GLib's monotonic microseconds. */
static int next_signal(const sigset_t *awaited, gint64 deadline) {
  int number = 0;
  do {
    gint64 left = MAX(deadline - g_get_monotonic_time(), 0);
    struct timespec limit = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};
    number = sigtimedwait(awaited, NULL, &limit);
  } while (number < 0 && errno == EINTR);
  return number;
}

static struct ending wait_with_limit(pid_t child, long seconds, const sigset_t *awaited) {
  gint64 deadline = g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC;
  int number = 0, status = 0;
  while ((number = next_signal(awaited, deadline)) == SIGCHLD)
    if (waitpid(child, &status, WNOHANG) == child)
      return ending_of(status);
  kill(-child, SIGKILL);
  waitpid(child, NULL, 0);
  if (number > 0)
    return (struct ending){ENDING_INTERRUPTED, number, "it was interrupted"};
  struct ending ending = {.kind = ENDING_TIMED_OUT};
  TEXT_SET(ending.text, "it took more than %ld s", seconds);
  return ending;
}

static int descriptor_of(FILE *file) {
  return file ? fileno(file) : -1;
}

struct ending process_run(const struct process *process) {
  bool has_limit = process->timeout_seconds > 0;
  struct signals signals;
  (void)signal(SIGCHLD, SIG_DFL); /* were it ignored, the kernel would discard the exit status */
  if (has_limit)
    block_signals(&signals);

  g_autoptr(GError) error = NULL;
  GPid child = 0;
  struct ending ending = {.kind = ENDING_NOT_STARTED};
  if (!g_spawn_async_with_fds(
          process->folder, (char **)process->argv, process->environment,
          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
          has_limit ? enter_own_group : NULL, &signals, &child, descriptor_of(process->input),
          descriptor_of(process->output), descriptor_of(process->errors), &error))
    TEXT_SET(ending.text, "%s", error->message);
  else if (has_limit)
    ending = wait_with_limit(child, process->timeout_seconds, &signals.awaited);
  else
    ending = wait_without_limit(child);

  if (has_limit)
    sigprocmask(SIG_SETMASK, &signals.old_mask, NULL);
  return ending;
}
