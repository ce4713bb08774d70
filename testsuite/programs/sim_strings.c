/* String instructions with a rep prefix, which the simulator runs by itself. "results" and "faults"
 * print what the program can see, to be compared with a native run. "signals" prints counts.
 * "fill BYTES" calls memset on pieces of that size. */
#include "sim_probe.h"

#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

enum { PAGE = 4096, ARITHMETIC_FLAGS = 0x8D5, DOWNWARDS = 0x400, CASES = 200 };

struct registers {
  uint64_t rax, rcx, rsi, rdi, flags;
};

#define FORM(name, code)                                                                           \
  static void name(struct registers *state) {                                                      \
    __asm__ volatile("lea -128(%%rsp), %%rsp; push %4; popf\n" code "\n"                           \
                     "pushf; pop %4; cld; lea 128(%%rsp), %%rsp"                                   \
                     : "+a"(state->rax), "+c"(state->rcx), "+S"(state->rsi), "+D"(state->rdi),     \
                       "+r"(state->flags)                                                          \
                     :                                                                             \
                     : "cc", "memory");                                                            \
  }
#define SIZES(X, name, code)                                                                       \
  X(name##_1, code "b") X(name##_2, code "w") X(name##_4, code "l") X(name##_8, code "q")
#define FORMS(X)                                                                                   \
  SIZES(X, move, "rep movs")                                                                       \
  SIZES(X, store, "rep stos")                                                                      \
  SIZES(X, load, "rep lods")                                                                       \
  SIZES(X, compare_equal, "repe cmps")                                                             \
  SIZES(X, compare_unequal, "repne cmps")                                                          \
  SIZES(X, scan_equal, "repe scas")                                                                \
  SIZES(X, scan_unequal, "repne scas")                                                             \
  X(move_by_repne, ".byte 0xF2; movsb")                                                            \
  X(move_by_short_addresses, ".byte 0x67; rep movsb")
FORMS(FORM)

#define ROW(name, code) {#name, name},
static const struct {
  const char *name;
  void (*run)(struct registers *);
} forms[] = {FORMS(ROW)};

static uint64_t random_below(uint64_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (state >> 33) % limit;
}

static unsigned char *map(size_t bytes) {
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  if (memory == MAP_FAILED)
    exit(2);
  return memory;
}

/* The operands often overlap. Memory has stretches of equal bytes, so comparisons run a while. */
static void print_case(size_t form, unsigned char *page) {
  memset(page, 7, PAGE);
  for (uint64_t changes = random_below(12); changes > 0; changes--)
    memset(page + PAGE / 4 + random_below(PAGE / 2), (int)random_below(256), random_below(90));
  uint64_t middle = (uintptr_t)page + PAGE / 2;
  struct registers state = {.rax = 0x0707070707070707U << 8 * random_below(2),
                            .rcx = random_below(8) == 0 ? 0 : random_below(200),
                            .rsi = middle + random_below(150),
                            .rdi = middle + random_below(150),
                            .flags = random_below(4096) & (ARITHMETIC_FLAGS | DOWNWARDS)};
  forms[form].run(&state);
  uint64_t hash = 0;
  for (int word = 0; word < PAGE / 8; word++)
    hash = hash * 1000003 + ((const uint64_t *)page)[word];
  printf("%s %lx %lu %ld %ld %lx %lx\n", forms[form].name, state.rax, state.rcx,
         (long)(state.rsi - middle), (long)(state.rdi - middle), state.flags & ARITHMETIC_FLAGS,
         hash);
}

static void results(void) {
  unsigned char *page = map(PAGE);
  for (size_t form = 0; form < sizeof forms / sizeof *forms; form++)
    for (int turn = 0; turn < CASES; turn++)
      print_case(form, page);
}

static unsigned char *closed_page;
static volatile long faults_seen, fault_offset, fault_opcode, fault_end;

/* A CPU may fault some elements early, so only the sum of rdi and rcx is certain. */
static void open_page(int signal, siginfo_t *information, void *context) {
  (void)signal;
  const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  faults_seen++;
  fault_offset = ((unsigned char *)information->si_addr - closed_page) / PAGE;
  fault_opcode = *(const unsigned char *)registers[REG_RIP];
  fault_end = registers[REG_RDI] + registers[REG_RCX] - (long)closed_page;
  mprotect(closed_page, PAGE, PROT_READ | PROT_WRITE);
}

/* The move overlaps itself, so a byte that was moved twice would show. */
static void faults(void) {
  unsigned char *pages = map((size_t)2 * PAGE);
  closed_page = pages + PAGE;
  for (int index = 0; index < 2 * PAGE; index++)
    pages[index] = (unsigned char)(index % 251);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, NULL);
  mprotect(closed_page, PAGE, PROT_READ);
  move_1(&(struct registers){
      .rcx = 200, .rsi = (uintptr_t)closed_page - 99, .rdi = (uintptr_t)closed_page - 100});
  printf("%ld %ld %lx %ld\n", faults_seen, fault_offset, fault_opcode, fault_end);
  for (int index = -101; index <= 101; index++)
    printf("%d ", closed_page[index]);
  mprotect(closed_page, PAGE, PROT_NONE);
  __asm__ volatile("mov (%0), %%eax; xor %%eax, %%eax" : : "r"(closed_page) : "rax", "memory");
  printf("\nfaults with that of an unused load: %ld\n", faults_seen);
}

static volatile long interruptions, ticks;

static void tick(int signal, siginfo_t *information, void *context) {
  (void)signal, (void)information;
  const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  interruptions += *(const unsigned char *)registers[REG_RIP] == 0xF3;
  ticks++;
  char own[3];
  store_1(&(struct registers){.rcx = sizeof own, .rdi = (uintptr_t)own});
}

/* Fills 16 MiB again and again, until five signals have arrived in the middle of that. */
static void signals(void) {
  enum { BYTES = 16 << 20 };
  unsigned char *memory = map(BYTES);
  sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = tick, .sa_flags = SA_SIGINFO}, NULL);
  struct reading before, after;
  long fills = 0;
  read_counts(SIM_THIS_THREAD, &before);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
  for (; interruptions < 5; fills++)
    store_1(&(struct registers){.rcx = BYTES, .rdi = (uintptr_t)memory});
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  read_counts(SIM_THIS_THREAD, &after);
  print_difference("counts", &before, &after);
  printf("[\"fills and signals\", %ld, %ld]\n", fills, ticks);
}

static void fill(size_t piece) {
  enum { BYTES = 65536 };
  void *(*volatile set)(void *, int, size_t) = memset;
  unsigned char *memory = map(BYTES);
  for (int turn = 0; turn < 500; turn++)
    for (size_t done = 0; done < BYTES; done += piece)
      set(memory + done, turn, piece);
}

int main(int argc, char **argv) {
  if (argc < 2)
    return 2;
  if (strcmp(argv[1], "results") == 0)
    results();
  else if (strcmp(argv[1], "faults") == 0)
    faults();
  else if (argc == 3)
    fill(strtoul(argv[2], NULL, 10));
  else
    signals();
  return 0;
}
