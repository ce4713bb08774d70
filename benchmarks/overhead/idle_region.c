/* With counting off, prints for each round the nanoseconds for a region, and for two empty calls.
 */
#include <papirts.h>
#include <time.h>

enum { ROUNDS = 21, CALLS = 1000000 };

static __attribute__((noinline)) void nothing(const char *name) {
  __asm__ volatile("" : : "r"(name));
}

static double time_pair(void (*volatile begin)(const char *), void (*volatile end)(const char *)) {
  struct timespec start, stop;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  for (int i = 0; i < CALLS; i++) {
    begin("region");
    end("region");
  }
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &stop);
  return ((double)(stop.tv_sec - start.tv_sec) * 1e9 + (double)(stop.tv_nsec - start.tv_nsec)) /
         CALLS;
}

int main(void) {
  papirts_init(NULL, NULL, NULL);
  for (int round = 0; round < ROUNDS; round++) {
    double region = time_pair(papirts_region_begin, papirts_region_end);
    printf("%f %f\n", region, time_pair(nothing, nothing));
  }
}
