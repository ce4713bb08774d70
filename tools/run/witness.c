/* The witness blocks every signal, and takes a pending one only when the launcher asks for it. */
#include "run/witness.h"

#include <errno.h>
#include <poll.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_RECEIVED = -1, NO_ANSWER = -2 };

/* timeout and systemd send a signal to the launcher first, and to the others a moment later. */
enum { MOMENT_NANOSECONDS = 10000000 };

struct question {
  int signal;
  long patience; /* in nanoseconds */
};

/* Returns the sender of the signal, which is 0 for the kernel, or NOT_RECEIVED. */
static pid_t take_pending(struct question question) {
  sigset_t only;
  siginfo_t sent;
  sigemptyset(&only);
  sigaddset(&only, question.signal);
  return sigtimedwait(&only, &sent, &(struct timespec){0, question.patience}) > 0 ? sent.si_pid
                                                                                  : NOT_RECEIVED;
}

/* pkill and killall must find the witness only if they find the program: a signal to the launcher
 * and the witness alone would never be passed on. So it keeps just the program's words. */
static void shed_launchers_name(char **program) {
  prctl(PR_SET_NAME, "signal-witness");
  memset(program_invocation_name, 0, (size_t)(program[0] - program_invocation_name));
}

static noreturn void answer_questions(int socket) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(socket, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  for (struct question question; read(STDIN_FILENO, &question, sizeof question) > 0;) {
    /* This changes nothing, but waits for a kill that is still going through the group. */
    setpgid(0, getpgrp());
    pid_t sender = take_pending(question);
    send(STDIN_FILENO, &sender, sizeof sender, MSG_NOSIGNAL);
  }
  _exit(0);
}

void witness_start(struct witness *witness, char **program) {
  enum { LAUNCHERS_END, WITNESSES_END };
  int ends[2];
  *witness = (struct witness){0};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return;
  pid_t pid = fork();
  if (pid == 0) {
    shed_launchers_name(program);
    answer_questions(ends[WITNESSES_END]);
  }
  close(ends[WITNESSES_END]);
  if (pid > 0)
    *witness = (struct witness){pid, ends[LAUNCHERS_END]};
  else
    close(ends[LAUNCHERS_END]);
}

/* After a SIGSTOP to the group, the launcher may have been continued alone. */
static void continue_if_stopped(const struct witness *witness) {
  siginfo_t stopped = {0};
  if (waitid(P_PID, (id_t)witness->pid, &stopped, WSTOPPED | WNOHANG) == 0 && stopped.si_pid != 0)
    kill(witness->pid, SIGCONT);
}

static pid_t ask(const struct witness *witness, struct question question) {
  pid_t sender = NO_ANSWER;
  if (!witness->pid || send(witness->socket, &question, sizeof question, MSG_NOSIGNAL) < 0)
    return NO_ANSWER;
  while (poll(&(struct pollfd){.fd = witness->socket, .events = POLLIN}, 1, 50) == 0)
    continue_if_stopped(witness);
  return read(witness->socket, &sender, sizeof sender) > 0 ? sender : NO_ANSWER;
}

/* The terminal's signals go to the whole group. But a hang-up goes to a session's leader alone, and
 * an alarm that was set before the launcher started goes to the launcher alone. */
static bool is_from_terminal(const siginfo_t *sent) {
  bool is_leaders_hang_up = sent->si_signo == SIGHUP && getsid(0) == getpid();
  return sent->si_code == SI_KERNEL && !is_leaders_hang_up && sent->si_signo != SIGALRM;
}

bool witness_got_too(struct witness *witness, const siginfo_t *sent) {
  int number = sent->si_signo;
  bool ends = number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
  struct question at_once = {number, 0};
  if (sent->si_code != SI_USER && sent->si_code != SI_KERNEL) /* no other kind goes to a group */
    return false;
  pid_t sender = ask(witness, (struct question){number, ends ? MOMENT_NANOSECONDS : 0});
  if (sender == NO_ANSWER)
    return is_from_terminal(sent);
  if (sender != sent->si_pid)
    return false;
  while (number < SIGRTMIN && take_pending(at_once) != NOT_RECEIVED)
    ask(witness, at_once);
  return true;
}

void witness_dismiss(struct witness *witness) {
  if (!witness->pid)
    return;
  kill(witness->pid, SIGKILL);
  waitpid(witness->pid, NULL, 0);
  close(witness->socket);
  witness->pid = 0;
}
