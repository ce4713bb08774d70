/* papirts doctor --verify for the guest, which lacks the GLib that the whole command needs.
 * Usage: verify [EVENT]...
 * With WRONG_CODE=ASKED:GIVEN, in hexadecimal, the kernel is given one raw code for another. */
#include "doctor/verify.h"
#include "doctor/loop_counts.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
__attribute__((visibility("default"))) long syscall(long number, ...) {
  va_list list;
  va_start(list, number);
  void *first = va_arg(list, void *);
  long rest[5];
  for (int i = 0; i < 5; i++)
    rest[i] = va_arg(list, long);
  va_end(list);
  char *codes = getenv("WRONG_CODE");
  struct perf_event_attr *event = first;
  if (number == SYS_perf_event_open && codes && event->type >= PERF_TYPE_RAW &&
      event->config == strtoull(codes, &codes, 16))
    event->config = strtoull(codes + 1, NULL, 16);
  long (*real_syscall)(long, ...) = NULL;
  *(void **)&real_syscall = dlsym(RTLD_NEXT, "syscall");
  return real_syscall(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}

int main(int argc, char **argv) {
  (void)argc;
  count_loops_if_asked();
  return verify(NULL, argv + 1);
}
