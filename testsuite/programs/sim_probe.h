/* Reads the simulator by client request, without the library, and prints counts as JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/valgrind.h>

#include "protocol/simulator.h"

struct reading {
  unsigned long long counts[SIM_COUNTERS];
};

static inline __attribute__((always_inline)) unsigned long read_counts(long who,
                                                                       struct reading *reading) {
  __asm__("" : "=m"(*reading)); /* tells the analyser that the request writes it */
  return VALGRIND_DO_CLIENT_REQUEST_EXPR(0, SIM_REQUEST_READ, who, reading->counts, 0, 0, 0);
}

static inline void print_difference(const char *name, const struct reading *before,
                                    const struct reading *after) {
  printf("[\"%s\"", name);
  for (int counter = 0; counter < SIM_COUNTERS; counter++)
    printf(", %llu", after->counts[counter] - before->counts[counter]);
  printf("]\n");
  fflush(stdout);
}

/* Two instructions and one conditional branch a turn. */
static inline void spin(long turns) {
  __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
}
