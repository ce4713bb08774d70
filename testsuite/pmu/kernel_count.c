/* Prints the kernel's own count of a generic event for a program, with no part of papirts involved.
 * It is 0 if the machine lacks the event. Usage: kernel_count TYPE CONFIG PROGRAM [ARGUMENT...] */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc < 4) {
    (void)fputs("usage: kernel_count TYPE CONFIG PROGRAM [ARGUMENT...]\n", stderr);
    return 1;
  }
  struct perf_event_attr attributes = {.size = sizeof attributes,
                                       .type = (unsigned)strtoul(argv[1], NULL, 0),
                                       .config = strtoull(argv[2], NULL, 0),
                                       .inherit = 1,
                                       .exclude_kernel = 1,
                                       .exclude_hv = 1};
  int descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
  if (fork() == 0) {
    execv(argv[3], argv + 3);
    _exit(1);
  }
  int status = 0;
  unsigned long long count = 0;
  if (wait(&status) < 0 || status != 0 ||
      (descriptor >= 0 && read(descriptor, &count, sizeof count) != sizeof count))
    return 1;
  printf("%llu\n", count);
  return 0;
}
