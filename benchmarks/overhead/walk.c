/* Reads one integer in each cache line of an 8 MB array, N times, and prints the seconds that took.
 * Timing itself leaves out a profiler's start and end. */
#include <papirts.h>
#include <stdlib.h>
#include <time.h>

enum { INTEGERS = (8 << 20) / sizeof(int), STRIDE = 64 / sizeof(int) };

static volatile int array[INTEGERS];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  if (papirts_init(&argc, &argv, NULL) != PAPIRTS_OK || argc != 2)
    return 2;
  for (int i = 0; i < INTEGERS; i += STRIDE)
    array[i] = i;
  double start = now();
  for (long passes = strtol(argv[1], NULL, 10); passes > 0; passes--)
    for (int i = 0; i < INTEGERS; i += STRIDE)
      (void)array[i];
  printf("%f\n", now() - start);
}
