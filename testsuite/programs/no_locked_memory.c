/* Runs a command that cannot map a perf ring buffer: this process takes up what the user may lock.
 * Exits with 77 if there is no end to that. */
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int map_one(void) {
  struct perf_event_attr attributes = {.size = sizeof attributes,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = PERF_COUNT_SW_DUMMY,
                                       .exclude_kernel = 1};
  int descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
  void *ring =
      mmap(NULL, 9 * (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  return ring != MAP_FAILED;
}

int main(int argc, char **argv) {
  struct __user_cap_data_struct none[2] = {{0}};
  int status = 0;
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0}, none);
  setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0});
  for (int rings = 0; map_one(); rings++)
    if (argc < 2 || rings == 10000)
      return 77;
  if (fork() == 0)
    execv(argv[1], argv + 1);
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
