/* Walks an 8 MB array N times, reading one integer in each cache line, so that every read misses
 * L1. */
#include <gc/gc.h>
#include <papirts_boehm.h>
#include <stdlib.h>

enum { INTEGERS = (8 << 20) / sizeof(int), STRIDE = 64 / sizeof(int) };

static __attribute__((noinline)) long walk(const volatile int *array) {
  long sum = 0;
  for (int i = 0; i < INTEGERS; i += STRIDE)
    sum += array[i];
  return sum;
}

int main(int argc, char **argv) {
  papirts_boehm_init(&argc, &argv);
  GC_INIT();
  int *array = GC_MALLOC_ATOMIC(INTEGERS * sizeof *array);
  if (argc != 2 || !array)
    return 2;
  for (int i = 0; i < INTEGERS; i += STRIDE)
    array[i] = i / STRIDE;
  long sum = 0;
  for (long passes = strtol(argv[1], NULL, 10); passes > 0; passes--)
    sum += walk(array);
  printf("%ld\n", sum);
}
