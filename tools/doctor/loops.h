/* Loops whose effect on the CPU is known. Each takes LOOP_STEPS steps. */
#ifndef PAPIRTS_DOCTOR_LOOPS_H
#define PAPIRTS_DOCTOR_LOOPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LOOP_STEPS = 1 << 18 };

/* What one step does, besides the two instructions that count and repeat it. */
enum loop {
  LOOP_MULTIPLIES,    /* 8 multiplications, each of the last one's result */
  LOOP_NOPS,          /* 64 instructions that do nothing */
  LOOP_LOADS,         /* 4 loads that hit level 1 */
  LOOP_STORES,        /* 4 stores that hit level 1 */
  LOOP_IN_L2,         /* a load from more lines than level 1 holds, and fewer than level 2 */
  LOOP_PAST_L2,       /* a load from four times the lines that level 2 holds */
  LOOP_MEMORY,        /* a load from a line that is in no cache */
  LOOP_COLD_STORES,   /* a store to such a line */
  LOOP_PAGES,         /* a load from more pages than a TLB holds, all of them the same memory */
  LOOP_STEADY_BRANCH, /* a branch that is never taken */
  LOOP_RANDOM_BRANCH, /* a branch that is taken at random */
  LOOP_CALLS,         /* an indirect call, always of one function, and its return */
  LOOP_RANDOM_CALLS,  /* the same, of one of two functions at random */
  LOOP_COUNT
};

extern const char *const loop_names[LOOP_COUNT];

/* False on an architecture for which the loops are not written. */
extern const bool loops_exist;

/* A loop that is ready to run, with the caches as it needs them. */
struct ready_loop {
  enum loop loop;
  char *memory;
  size_t places, stride; /* a power of two, and the bytes from one place to the next */
};

/* False if there is no memory. */
bool loop_prepare(enum loop loop, struct ready_loop *ready);
void loop_run(const struct ready_loop *ready);
void loop_release(const struct ready_loop *ready);

#endif
