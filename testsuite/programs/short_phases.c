/* Alternates phases of some microseconds, some with a sleep in them, and prints the CPU time of the
 * collections as the thread's own clock gives it. */
#include <papirts.h>
#include <time.h>
#include <unistd.h>

static long cpu_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static long work(long nanoseconds, int sleeps) {
  long start = cpu_time(), now = start;
  if (sleeps)
    usleep(200);
  while (now - start < nanoseconds)
    now = cpu_time();
  return now - start;
}

int main(int argc, char **argv) {
  papirts_init(&argc, &argv, NULL);
  long in_collections = 0, outside = 0;
  for (int round = 0; round < 5000; round++) {
    outside += work(5000, 0);
    papirts_gc_begin();
    in_collections += work(15000, round % 10 == 0);
    papirts_gc_end(NULL);
  }
  printf("%ld %ld\n", outside, in_collections);
}
