/* Loops whose cycles can be worked out by hand, each in a region of its name. */
#include <papirts.h>

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { TURNS = 20000, LINE = 64, PAGE = 4096, LINES = 1 << 15, PAGES = 100 };

#define LOOP(code, ...)                                                                            \
  for (long turn = 0; turn < TURNS; turn++)                                                        \
  __asm__ volatile(code:__VA_ARGS__ : : "cc", "memory")

/* Each line holds the address of the next, in address order or shuffled. */
static struct line { struct line *next; } __attribute__((aligned(LINE))) * ordered, *shuffled;

static size_t after(size_t line) {
  return (line * 1664525 + 1013904223) % LINES;
}

static void chained(void) {
  uint64_t first = 3;
  LOOP("imul %0,%0\n imul %0,%0\n imul %0,%0", "+r"(first));
}

static void apart(void) {
  uint64_t first = 3, second = 5, third = 7;
  LOOP("imul %0,%0\n imul %1,%1\n imul %2,%2", "+r"(first), "+r"(second), "+r"(third));
}

static void forwarded(void) {
  uint64_t first = 3, second = 5;
  LOOP("mov %0,%1\n mov %1,%0", "+r"(first), "+m"(second));
}

static void not_forwarded(void) {
  uint64_t first = 3, second = 5;
  LOOP("movb %b0,%1\n mov %1,%0", "+r"(first), "+m"(second));
}

static __attribute__((noinline)) void walk(const struct line *line) {
  LOOP("mov (%0),%0", "+r"(line));
}

static void scan(void) {
  walk(ordered);
}

static void chase(void) {
  walk(shuffled);
}

static void gather(void) {
  for (size_t turn = 0, line = 0; turn < TURNS; turn++, line = after(line))
    __asm__ volatile("" : : "r"(shuffled[line].next));
}

static void prefetched_chase(void) {
  const struct line *line = shuffled;
  size_t ahead = 0;
  for (int lead = 0; lead < 16; lead++)
    ahead = after(ahead);
  for (long turn = 0; turn < TURNS; turn++, ahead = after(ahead)) {
    __builtin_prefetch(&shuffled[ahead]);
    __asm__ volatile("mov (%0),%0" : "+r"(line));
  }
}

static void branch_on(uint64_t mask) {
  uint64_t state = 1;
  for (long turn = 0; turn < TURNS; turn++) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    __asm__ volatile("test %0,%1\n jz 1f\n nop\n 1:" : : "r"(state), "r"(mask) : "cc");
  }
}

static void steady(void) {
  branch_on(0);
}

static void random_branch(void) {
  branch_on(1ULL << 60);
}

static void long_code(void) {
  for (int pass = 0; pass < 10; pass++)
    __asm__ volatile(".rept 8192\n .byte 0x0f,0x1f,0x84,0,0,0,0,0\n .endr"); /* 64 KiB of no-ops */
}

static void string(void) {
  static char bytes[64 * LINE] __attribute__((aligned(LINE)));
  for (int pass = 0; pass < 1000; pass++) {
    char *place = bytes;
    size_t count = sizeof bytes;
    __asm__ volatile("rep stosb" : "+D"(place), "+c"(count) : "a"(0) : "memory");
  }
}

/* Touches the pages three times, of which the second finds them there. */
static void pages(void) {
  size_t bytes = (size_t)PAGES * PAGE;
  char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int pass = 0; pass < 3; pass++) {
    if (pass == 2)
      madvise(memory, bytes, MADV_DONTNEED);
    for (size_t place = 0; place < bytes; place += PAGE)
      ((volatile char *)memory)[place] = 1;
  }
}

#define ROW(function)                                                                              \
  { #function, function }
static const struct {
  const char *name;
  void (*run)(void);
} loops[] = {ROW(chained), ROW(apart),         ROW(forwarded), ROW(not_forwarded),    ROW(scan),
             ROW(chase),   ROW(gather),        ROW(steady),    ROW(prefetched_chase), ROW(string),
             ROW(pages),   ROW(random_branch), ROW(long_code)};

int main(int argc, char **argv) {
  if (papirts_init(
          &argc, &argv,
          &(papirts_config){.size = sizeof(papirts_config), .options = PAPIRTS_MAY_RESTART}) != 0)
    return 2;
  ordered = aligned_alloc(PAGE, LINES * sizeof *ordered);
  shuffled = aligned_alloc(PAGE, LINES * sizeof *shuffled);
  for (size_t line = 0; line < LINES; line++) {
    ordered[line].next = &ordered[(line + 1) % LINES];
    shuffled[line].next = &shuffled[after(line)];
  }
  for (size_t index = 0; index < sizeof loops / sizeof *loops; index++) {
    papirts_region_begin(loops[index].name);
    loops[index].run();
    papirts_region_end(loops[index].name);
  }
  papirts_finish();
  return 0;
}
