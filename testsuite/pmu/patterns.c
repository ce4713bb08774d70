/* Cache and branch patterns whose behaviour no CPU can escape. Each runs STEPS steps as a
 * collection whose kind is its place in the table. Usage: patterns STEPS */
#include <papirts.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SMALL_RING_LINES = 32, LARGE_RING_LINES = 1 << 19 };

/* Twice a common cache line, since some CPUs fetch lines in pairs. */
struct line {
  _Alignas(128) struct line *volatile next;
};

static struct line *small_ring, *large_ring;

/* The high bits of a linear congruential generator: no branch and no memory. */
static inline uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 32);
}

/* One cycle through all the lines, in an order that no prefetcher can follow. */
static struct line *make_ring(size_t count) {
  size_t bytes = count * sizeof(struct line);
  struct line *lines =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (lines == MAP_FAILED)
    abort();
  madvise(lines, bytes, MADV_NOHUGEPAGE);
  uint64_t state = 1;
  lines[0].next = lines;
  for (size_t i = 1; i < count; i++) {
    struct line *before = &lines[next_random(&state) % i];
    lines[i].next = before->next;
    before->next = &lines[i];
  }
  return lines;
}

static void chase(const struct line *line, long steps) {
  while (steps-- > 0)
    line = line->next;
}

static void chase_small_ring(long steps) {
  chase(small_ring, steps);
}

static void chase_large_ring(long steps) {
  chase(large_ring, steps);
}

/* The assembly keeps the compiler from making the branch a conditional move. */
static void branch_on(uint32_t mask, long steps) {
  __asm__ volatile("" : "+r"(mask));
  for (uint64_t state = 1; steps-- > 0;)
    if (next_random(&state) & mask)
      __asm__ volatile("nop");
}

static void branch_one_way(long steps) {
  branch_on(0, steps);
}

static void branch_at_random(long steps) {
  branch_on(1U << 31, steps);
}

static void first_target(void) {
  __asm__ volatile("nop");
}

static void second_target(void) {
  __asm__ volatile("nop; nop");
}

static void call_at_random(long steps) {
  static void (*volatile const targets[])(void) = {first_target, second_target};
  for (uint64_t state = 1; steps-- > 0;)
    targets[next_random(&state) >> 31]();
}

static void (*const patterns[])(long) = {chase_small_ring, chase_large_ring, branch_one_way,
                                         branch_at_random, call_at_random};

int main(int argc, char **argv) {
  papirts_config config = {.size = sizeof config,
                           .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART};
  papirts_init(&argc, &argv, &config);
  if (argc != 2) {
    (void)fputs("usage: patterns STEPS\n", stderr);
    return 1;
  }
  long steps = strtol(argv[1], NULL, 10);
  small_ring = make_ring(SMALL_RING_LINES);
  large_ring = make_ring(LARGE_RING_LINES);
  for (unsigned kind = 0; kind < sizeof patterns / sizeof *patterns; kind++) {
    papirts_gc_begin();
    patterns[kind](steps);
    papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info), .kind = kind});
  }
}
