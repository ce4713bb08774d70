/* Random accesses to more memory than the TLB and level 2 hold, through random indirect calls. */
#include "doctor/workload.h"

#include <sched.h>
#include <stdint.h>
#include <stdlib.h>

enum { BYTES = 8 << 20, STEPS = 20000 };

static void load(volatile char *place) {
  (void)*place;
}

static void store(volatile char *place) {
  *place = 1;
#ifdef __x86_64__ /* the last level of cache may hold all the memory, and would never miss */
  __builtin_ia32_clflush((const void *)place);
#endif
}

static void scatter(char *memory) {
  static void (*volatile const accesses[])(volatile char *) = {load, store};
  uint64_t random = 1;
  for (int step = 0; step < STEPS; step++) {
    random = random * 6364136223846793005U + 1; /* only its high bits are good */
    accesses[random >> 63](memory + (random >> 32) % BYTES);
  }
}

static void move_to(size_t cpu) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  sched_setaffinity(0, sizeof only, &only);
}

/* On a hybrid CPU an event may be one core type's only. The first and last CPUs differ in type. */
bool cause_every_event(void) {
  char *memory = calloc(BYTES, 1);
  if (!memory)
    return false;
  cpu_set_t allowed;
  size_t first = 0, last = CPU_SETSIZE - 1;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    while (!CPU_ISSET(first, &allowed))
      first++;
    while (!CPU_ISSET(last, &allowed))
      last--;
  }
  move_to(first);
  scatter(memory);
  move_to(last);
  scatter(memory);
  free(memory);
  return true;
}
