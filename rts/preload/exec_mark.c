/* Sets the mark by the system call, since sigaction refuses libc's own signals. */
#include "preload/exec_mark.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

struct kernel_action {
  void (*handler)(int);
  unsigned long rest[3];
};

static void end_process(int number) {
  syscall(SYS_exit_group, 128 + number);
}

bool exec_mark_set(bool even_if_ignored) {
  struct kernel_action old = {0};
  if (syscall(SYS_rt_sigaction, EXEC_MARK_SIGNAL, NULL, &old, _NSIG / 8) != 0 ||
      (old.handler == SIG_IGN && !even_if_ignored))
    return false;
  if (old.handler == SIG_DFL || old.handler == SIG_IGN)
    syscall(SYS_rt_sigaction, EXEC_MARK_SIGNAL, &(struct kernel_action){.handler = end_process},
            NULL, _NSIG / 8);
  return true;
}
