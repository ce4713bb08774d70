/* Runs each argument as a shell command, one after the other, and all under one pid. That needs a
 * PID namespace of its own. Exits with 77 if the kernel refuses. */
#include <linux/sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  pid_t pid = 500;
  struct clone_args request = {
      .exit_signal = SIGCHLD, .set_tid = (uintptr_t)&pid, .set_tid_size = 1};
  for (int i = 1; i < argc; i++) {
    long child = syscall(SYS_clone3, &request, sizeof request);
    if (child < 0)
      return 77;
    if (child == 0)
      execlp("sh", "sh", "-c", argv[i], NULL);
    wait(NULL);
    usleep(20000); /* no pid comes round again within a tick of the clock */
  }
}
