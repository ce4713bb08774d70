/* The launcher stays in the program's process group and waits, with signals blocked. */
#include "run/child.h"

#include "command.h"
#include "papi/source.h"
#include "preload/exec_mark.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void child_fork(struct child *child, char **argv) {
  int ends[2];
  sigset_t all, old_mask;
  struct sigaction old_action;
  pid_t launcher = getpid();
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &old_mask);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &old_action);
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (child->pid = fork()) < 0)
    fatal("cannot start %s: %s", argv[0], strerror(errno));
  close(ends[child->pid != 0]);
  child->gate = ends[child->pid == 0];
  if (child->pid != 0)
    return;

  prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
  int error = 0;
  if (getppid() == launcher && read(child->gate, &error, sizeof error) > 0) {
    sigaction(SIGCHLD, &old_action, NULL);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    execvp(argv[0], argv);
    error = errno;
    send(child->gate, &error, sizeof error, MSG_NOSIGNAL);
  }
  _exit(EXIT_TROUBLE);
}

int child_release(struct child *child) {
  int error = 0;
  send(child->gate, &error, sizeof error, MSG_NOSIGNAL);
  if (read(child->gate, &error, sizeof error) != sizeof error)
    error = 0;
  close(child->gate);
  return error;
}

static void take_default_action(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  (void)signal(number, SIG_DFL);
  (void)raise(number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  sigprocmask(SIG_BLOCK, &only, NULL);
}

static void pass_on(const struct child *child, const siginfo_t *sent) {
  /* The terminal's signals go to the whole group, so the program has them already. A hang-up goes
   * to a session's leader alone. */
  bool program_has_it =
      sent->si_code == SI_KERNEL
          ? sent->si_signo != SIGALRM && !(sent->si_signo == SIGHUP && getsid(0) == getpid())
          : sent->si_pid == child->pid;
  if (!program_has_it)
    kill(child->pid, sent->si_signo);
}

/* Whether a signal is in the set that follows `key` in the program's status in /proc. */
static bool signal_is_listed(const struct child *child, const char *key, int number,
                             bool if_unknown) {
  char path[64], status[16384];
  TEXT_SET(path, "/proc/%d/status", child->pid);
  const char *set = read_small_file(path, status, sizeof status) ? strstr(status, key) : NULL;
  return set ? strtoull(set + strlen(key), NULL, 16) >> (number - 1) & 1 : if_unknown;
}

static bool may_stop_on(const struct child *child, int number) {
  return (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) &&
         (child->cannot_stop || !signal_is_listed(child, "\nSigIgn:", number, false));
}

static bool is_stopped(const struct child *child) {
  siginfo_t stopped = {0};
  return waitid(P_PID, (id_t)child->pid, &stopped, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
         stopped.si_pid != 0;
}

/* The launcher stops once the program has, which may first tidy the terminal, or refuse. It stops
 * only if it was told to as well: whoever stops the program alone will continue it alone. */
static void follow_stop(struct child *child) {
  sigset_t pending;
  if (!child->stop_signal || !(child->cannot_stop || is_stopped(child)) ||
      (sigpending(&pending) == 0 && sigismember(&pending, SIGCONT)))
    return;
  if (child->cannot_stop)
    kill(child->pid, SIGSTOP);
  take_default_action(child->stop_signal);
  if (child->cannot_stop) /* in an orphaned group we did not stop, and no SIGCONT will come */
    kill(child->pid, SIGCONT);
  child->stop_signal = 0;
}

bool child_wait(struct child *child) {
  sigset_t all;
  siginfo_t sent, ended = {0};
  sigfillset(&all);
  for (int number = 0; number != SIGCHLD; follow_stop(child)) {
    number = sigwaitinfo(&all, &sent);
    if (number > 0 && number != SIGCHLD)
      pass_on(child, &sent);
    if (may_stop_on(child, number))
      child->stop_signal = number;
    else if (number == SIGCONT)
      child->stop_signal = 0;
  }
  return waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         ended.si_pid != 0;
}

bool child_lacks_exec_mark(const struct child *child) {
  return !signal_is_listed(child, "\nSigCgt:", EXEC_MARK_SIGNAL, true);
}

void child_reap(struct child *child) {
  clockid_t clock = 0;
  uint64_t own = clock_getcpuclockid(child->pid, &clock) == 0 ? read_clock(clock) : 0;
  wait4(child->pid, &child->status, 0, &child->usage);
  uint64_t all = cpu_time_in(&child->usage);
  child->childrens_cpu_time = own > 0 && all > own ? all - own : 0;
}

void child_imitate_end(const struct child *child) {
  if (!WIFSIGNALED(child->status))
    exit(WEXITSTATUS(child->status));
  int number = WTERMSIG(child->status);
  prctl(PR_SET_DUMPABLE, 0); /* our core must not replace the program's */
  take_default_action(number);
  exit(128 + number);
}
