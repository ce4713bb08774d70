/* A library for hot.c to load. Its work is in a local function, which lies between exported ones.
 */
#ifndef NAME
#define NAME spin
#endif

void before(void);
void before(void) {}

static __attribute__((noinline)) void NAME(long turns) {
  while (turns-- > 0)
    __asm__ volatile("");
}

void run(long turns);
void run(long turns) {
  NAME(turns);
  __asm__ volatile("");
}
