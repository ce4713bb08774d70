/* Runs a pattern of accesses or branches whose counts are known: PATTERN COUNT ARGUMENT. It runs
 * once to warm the models, and once between two readings. Assembly fixes what is executed. */
#include <string.h>
#include <sys/mman.h>

#include "sim_probe.h"

enum { ARENA_BYTES = 64 << 20 };
char *arena;

/* Each turn sees the next address in %1, a stride further on. */
#define WALK(name, body)                                                                           \
  static void name(long count, long stride) {                                                      \
    char *address = arena;                                                                         \
    __asm__ volatile("1:" body "; add %2, %1; dec %0; jnz 1b"                                      \
                     : "+r"(count), "+r"(address)                                                  \
                     : "r"(stride)                                                                 \
                     : "rax", "rcx", "rdi", "xmm0", "cc", "memory");                               \
  }

WALK(load, "add (%1), %%rax")
WALK(store, "mov %%rax, (%1)")
WALK(modify, "incq (%1)")
WALK(straddle, "add 60(%1), %%rax")
WALK(neighbours, "add 64(%1), %%rax; add 72(%1), %%rax; add 48(%1), %%rax; add 56(%1), %%rax")
WALK(hot_line,
     "add (%1), %%rax; add %1, %%rax; mov arena(%%rip), %%rdi; add 0x2000000(%%rdi), %%rax")
WALK(one_lane, "mov $-1, %%eax; vmovd %%eax, %%xmm0; vmaskmovps %%xmm0, %%xmm0, 56(%1)")
WALK(string, "mov %1, %%rdi; mov $10, %%ecx; rep stosb; lock incq (%1)")
WALK(calls, "lea -128(%%rsp), %%rsp; call 2f; jmp 3f; 2: ret; 3: lea 128(%%rsp), %%rsp")
WALK(foregone, "xor %%eax, %%eax; jz 2f; nop; 2: xor %%eax, %%eax; jnz 3f; nop; 3:")

/* Each turn sees the next byte of the arena in rax. */
#define CHOOSE(name, body)                                                                         \
  WALK(name##_at, "movzbl (%1), %%eax;" body)                                                      \
  static void name(long count, long period) {                                                      \
    (void)period;                                                                                  \
    name##_at(count, 1);                                                                           \
  }

CHOOSE(conditional, "test $1, %%al; jz 2f; nop; 2:")
CHOOSE(indirect, "and $3, %%eax; shl $4, %%eax; lea 2f(%%rip), %%rcx; add %%rax, %%rcx; jmp *%%rcx;"
                 ".p2align 4; 2: .rept 4; jmp 3f; .p2align 4; .endr; 3:")

/* Counts up to the period and starts again; a period of 0 gives random bytes. */
static void fill_choices(long count, long period) {
  for (long index = 0; index < count; index++)
    arena[index] = (char)(period ? index % period : random() >> 8);
}

static const struct pattern {
  const char *name;
  void (*run)(long count, long argument);
  void (*prepare)(long count, long argument);
} patterns[] = {
    {"load", load, NULL},
    {"store", store, NULL},
    {"modify", modify, NULL},
    {"straddle", straddle, NULL},
    {"neighbours", neighbours, NULL},
    {"hot-line", hot_line, NULL},
    {"one-lane", one_lane, NULL},
    {"string", string, NULL},
    {"calls", calls, NULL},
    {"foregone", foregone, NULL},
    {"conditional", conditional, fill_choices},
    {"indirect", indirect, fill_choices},
};

static void measure(const struct pattern *pattern, long count, long argument) {
  struct reading before, after;
  for (int pass = 0; pass < 2; pass++) {
    if (pattern->prepare)
      pattern->prepare(count, argument);
    read_counts(SIM_THIS_THREAD, &before);
    pattern->run(count, argument);
    read_counts(SIM_THIS_THREAD, &after);
  }
  print_difference("pattern", &before, &after);
}

int main(int argc, char **argv) {
  arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (argc != 4 || arena == MAP_FAILED)
    return 2;
  for (size_t index = 0; index < sizeof patterns / sizeof *patterns; index++)
    if (strcmp(argv[1], patterns[index].name) == 0) {
      measure(&patterns[index], strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
      return 0;
    }
  return 2;
}
