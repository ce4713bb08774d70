/* Runs a command while holding some of CPU 0's counters, as a watchdog or a profiler would.
 * Usage: occupy COUNTERS MILLISECONDS COMMAND..., where it takes them that long after the start. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void take_counters(long count) {
  struct perf_event_attr attributes = {.size = sizeof attributes,
                                       .type = PERF_TYPE_HARDWARE,
                                       .config = PERF_COUNT_HW_INSTRUCTIONS,
                                       .pinned = 1};
  while (count-- > 0)
    if (syscall(SYS_perf_event_open, &attributes, -1, 0, -1, PERF_FLAG_FD_CLOEXEC) < 0) {
      perror("occupy: perf_event_open");
      exit(1);
    }
}

int main(int argc, char **argv) {
  if (argc < 4) {
    (void)fputs("usage: occupy COUNTERS MILLISECONDS COMMAND...\n", stderr);
    return 1;
  }
  long count = strtol(argv[1], NULL, 10), delay = strtol(argv[2], NULL, 10);
  if (delay == 0)
    take_counters(count);
  if (fork() == 0) {
    execvp(argv[3], argv + 3);
    perror(argv[3]);
    _exit(1);
  }
  if (delay > 0) {
    usleep((useconds_t)delay * 1000);
    take_counters(count);
  }
  int status = 0;
  return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
