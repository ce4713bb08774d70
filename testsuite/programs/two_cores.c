/* Touches 3000 pages on one CPU and 1000 on another, and prints its reading of llc-misses. */
#include "workload.h"

#include <papirts.h>
#include <sched.h>

static void move_to(const char *variable) {
  const char *number = getenv(variable);
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(number ? strtoul(number, NULL, 10) : 0, &set);
  if (sched_setaffinity(0, sizeof set, &set) != 0)
    abort();
}

int main(int argc, char **argv) {
  move_to("FAKE_PMU_CPU0");
  papirts_init(&argc, &argv, NULL);
  papirts_reading *before = papirts_read_thread();
  papirts_gc_begin();
  touch_pages(3000);
  move_to("FAKE_PMU_CPU1");
  touch_pages(1000);
  papirts_gc_end(NULL);
  papirts_count count =
      papirts_count_between(before, papirts_read_thread(), "llc-misses", PAPIRTS_PHASE_GC);
  printf("%llu %d\n", (unsigned long long)count.value, count.status);
}
