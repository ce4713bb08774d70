/* Lays out the memory of each known loop, and runs it. */
#include "doctor/loops.h"

#include "base/message.h"
#include "doctor/loop_code.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

const char *const loop_names[LOOP_COUNT] = {[LOOP_MULTIPLIES] = "multiplies",
                                            [LOOP_NOPS] = "nops",
                                            [LOOP_LOADS] = "loads",
                                            [LOOP_STORES] = "stores",
                                            [LOOP_IN_L2] = "in-l2",
                                            [LOOP_PAST_L2] = "past-l2",
                                            [LOOP_MEMORY] = "memory",
                                            [LOOP_COLD_STORES] = "cold-stores",
                                            [LOOP_PAGES] = "pages",
                                            [LOOP_STEADY_BRANCH] = "steady-branch",
                                            [LOOP_RANDOM_BRANCH] = "random-branch",
                                            [LOOP_CALLS] = "calls",
                                            [LOOP_RANDOM_CALLS] = "random-calls"};

const bool loops_exist = HAS_LOOP_CODE;

enum {
  LINE = 64,
  COLD_STRIDE = 3 * LINE, /* some CPUs fetch lines in pairs; an odd stride uses every cache set */
  MORE_PAGES_THAN_A_TLB = 8192,
  USUAL_L2_LINES = (512 << 10) / LINE,
  MOST_IN_L2_LINES = (512 << 10) / LINE, /* these two suit the simulator's caches too */
  FEWEST_PAST_L2_LINES = (4 << 20) / LINE
};

#if HAS_LOOP_CODE

#define RUN(before, step, after)                                                                   \
  __asm__ volatile(                                                                                \
      before ".balign 16; 1:\n" step REPEAT after                                                  \
      : [steps] "+&r"(steps), [state] "+&r"(state), [work] "+&r"(work), [memory] "+&r"(memory)     \
      : [factor] "r"(factor), [mask] "r"(mask), [stride] "r"(ready->stride)                        \
      : CLOBBERED)

static void take_steps(const struct ready_loop *ready, uint64_t steps) {
  const uint64_t factor = 6364136223846793005U, coin = UINT64_C(1) << 63;
  bool tosses = ready->loop == LOOP_RANDOM_BRANCH || ready->loop == LOOP_RANDOM_CALLS;
  uint64_t state = 1, work = 0, mask = tosses ? coin : ready->places - 1;
  char *memory = ready->memory;
  switch (ready->loop) {
  case LOOP_MULTIPLIES:
    RUN("", ".rept 8\n" MULTIPLY ".endr\n", "");
    break;
  case LOOP_NOPS:
    RUN("", ".rept 64; nop; .endr\n", "");
    break;
  case LOOP_LOADS:
    RUN("", LOAD(0) LOAD(72) LOAD(144) LOAD(216), "");
    break;
  case LOOP_STORES:
    RUN("", STORE(0) STORE(72) STORE(144) STORE(216), "");
    break;
  case LOOP_COLD_STORES:
    RUN("", NEXT_PLACE STORE_AT_PLACE, "");
    break;
  case LOOP_STEADY_BRANCH:
  case LOOP_RANDOM_BRANCH:
    RUN("", NEXT_STATE BRANCH_ON_COIN, "");
    break;
  case LOOP_CALLS:
  case LOOP_RANDOM_CALLS:
    RUN(BEFORE_CALLS, NEXT_STATE CALL_ON_COIN, AFTER_CALLS);
    break;
  default: /* each load gives 0, but the next address must wait for it */
    RUN("", NEXT_PLACE LOAD_INTO_STATE, "");
  }
}

static void flush(const struct ready_loop *ready) {
  for (size_t place = 0; place < ready->places; place++)
    __asm__ volatile(FLUSH_LINE : : "r"(ready->memory + place * ready->stride) : "memory");
  __asm__ volatile(AWAIT_FLUSHES : : : "memory");
}

#else

static void take_steps(const struct ready_loop *ready, uint64_t steps) {
  (void)ready, (void)steps;
  abort();
}

static void flush(const struct ready_loop *ready) {
  (void)ready;
}

#endif

static unsigned long cache_number(int index, const char *file) {
  char path[128], text[32];
  TEXT_SET(path, "/sys/devices/system/cpu/cpu%d/cache/index%d/%s", sched_getcpu(), index, file);
  return read_small_file(path, text, sizeof text) ? strtoul(text, NULL, 10) : 0;
}

static size_t level_2_lines(void) {
  for (int index = 0; cache_number(index, "level") > 0; index++)
    if (cache_number(index, "level") == 2 && cache_number(index, "size") > 0)
      return cache_number(index, "size") * 1024 / LINE;
  return USUAL_L2_LINES;
}

static struct ready_loop lay_out(enum loop loop) {
  struct ready_loop ready = {.loop = loop, .places = 1, .stride = COLD_STRIDE};
  if (loop == LOOP_IN_L2) {
    ready.stride = LINE;
    ready.places = MOST_IN_L2_LINES;
    for (size_t lines = level_2_lines(); ready.places > lines / 2;)
      ready.places /= 2;
  } else if (loop == LOOP_PAST_L2) {
    ready.places = FEWEST_PAST_L2_LINES;
    for (size_t lines = level_2_lines(); ready.places < 4 * lines && ready.places < LOOP_STEPS;)
      ready.places *= 2;
  } else if (loop == LOOP_MEMORY || loop == LOOP_COLD_STORES) {
    ready.places = LOOP_STEPS;
  } else if (loop == LOOP_PAGES) {
    ready.places = MORE_PAGES_THAN_A_TLB;
    ready.stride = (size_t)getpagesize() + LINE;
  }
  return ready;
}

static size_t mapped_bytes(const struct ready_loop *ready) {
  return (ready->places + 1) * ready->stride;
}

bool loop_prepare(enum loop loop, struct ready_loop *ready) {
  *ready = lay_out(loop);
  ready->memory =
      mmap(NULL, mapped_bytes(ready), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (ready->memory == MAP_FAILED)
    return false;
  /* Until a page is written, it is the kernel's one page of zeros, which stays in the caches. */
  if (loop == LOOP_PAGES)
    madvise(ready->memory, mapped_bytes(ready), MADV_NOHUGEPAGE);
  else
    for (size_t place = 0; place < ready->places; place++)
      ready->memory[place * ready->stride] = 0;
  if (loop == LOOP_MEMORY || loop == LOOP_COLD_STORES)
    flush(ready);
  else
    take_steps(ready, ready->places);
  return true;
}

void loop_run(const struct ready_loop *ready) {
  prctl(PR_SET_NAME, loop_names[ready->loop]); /* for whoever watches from outside, as perf does */
  take_steps(ready, LOOP_STEPS);
}

void loop_release(const struct ready_loop *ready) {
  munmap(ready->memory, mapped_bytes(ready));
}
