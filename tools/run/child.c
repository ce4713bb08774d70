/* The launcher stays in the program's process group and waits, with signals blocked. */
#include "run/child.h"

#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Job control stops and continues the whole group, the launcher with it. */
static sigset_t passed_signals(void) {
  sigset_t signals;
  sigfillset(&signals);
  sigdelset(&signals, SIGTSTP);
  sigdelset(&signals, SIGTTIN);
  sigdelset(&signals, SIGTTOU);
  return signals;
}

void child_fork(struct child *child, char **argv) {
  int ends[2];
  sigset_t passed = passed_signals(), old_mask;
  struct sigaction old_action;
  pid_t launcher = getpid();
  sigprocmask(SIG_BLOCK, &passed, &old_mask);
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

bool child_wait(const struct child *child) {
  sigset_t passed = passed_signals();
  siginfo_t sent = {0}, ended = {0};
  while (sigwaitinfo(&passed, &sent) != SIGCHLD) {
    /* The terminal's signals go to the whole group, so the program has them already. A hang-up goes
     * to a session's leader alone. */
    bool program_has_it =
        sent.si_code == SI_KERNEL
            ? sent.si_signo != SIGALRM && !(sent.si_signo == SIGHUP && getsid(0) == getpid())
            : sent.si_pid == child->pid;
    if (sent.si_signo != 0 && !program_has_it)
      kill(child->pid, sent.si_signo);
    sent.si_signo = 0;
  }
  return waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         ended.si_pid != 0;
}

void child_reap(struct child *child) {
  wait4(child->pid, &child->status, 0, &child->usage);
}

void child_imitate_end(const struct child *child) {
  if (!WIFSIGNALED(child->status))
    exit(WEXITSTATUS(child->status));
  int number = WTERMSIG(child->status);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  prctl(PR_SET_DUMPABLE, 0); /* our core must not replace the program's */
  (void)signal(number, SIG_DFL);
  (void)raise(number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  exit(128 + number);
}
