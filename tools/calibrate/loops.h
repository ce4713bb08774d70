/* The loops that calibration times. They are in x86-64 assembly, so that no compiler or flag
 * changes them. Each runs `count` times, which is not 0. */
#ifndef PAPIRTS_CALIBRATE_LOOPS_H
#define PAPIRTS_CALIBRATE_LOOPS_H

#include <stddef.h>
#include <stdint.h>

/* How many of the timed operation one turn of these four loops has. */
enum { PER_TURN = 64 };

#define REPEAT(times, code) ".rept " #times "\n" code "\n.endr\n"
#define LOOP(code) ".p2align 6\n9:\n" code "\ndec %[count]\njnz 9b\n"

/* Of a register, since some cores add a constant in no time. */
static inline void loop_additions(size_t count) {
  uint64_t sum = 1;
  __asm__ volatile(LOOP(REPEAT(64, "add %[sum], %[sum]"))
                   : [count] "+r"(count), [sum] "+r"(sum)
                   :
                   : "cc");
}

static inline void loop_multiplications(size_t count) {
  uint64_t product = 3;
  __asm__ volatile(LOOP(REPEAT(64, "imul %[product], %[product]"))
                   : [count] "+r"(count), [product] "+r"(product)
                   :
                   : "cc");
}

/* A mix that fills no one kind of execution unit. No-ops would not do: some cores fuse them. */
static inline void loop_independent(size_t count) {
  static const uint64_t words[2];
  __asm__ volatile(LOOP(REPEAT(8, "lea 1(%[words]), %%eax\n mov (%[words]), %%ecx\n"
                                  "lea 2(%[words]), %%edx\n xor %%r8d, %%r8d\n"
                                  "lea 3(%[words]), %%r9d\n mov 8(%[words]), %%r10d\n"
                                  "lea 4(%[words]), %%r11d\n xor %%esi, %%esi"))
                   : [count] "+r"(count)
                   : [words] "r"(words)
                   : "rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "cc", "memory");
}

/* A branch on each bit of `count` words. */
static inline void loop_branches(const uint64_t *words, size_t count) {
  __asm__ volatile(LOOP("mov (%[words]), %%rax\n add $8, %[words]\n" REPEAT(
      64, "add %%rax, %%rax\n jnc 1f\n nop\n .p2align 4\n 1:"))
                   : [count] "+r"(count), [words] "+r"(words)
                   :
                   : "rax", "cc", "memory");
}

/* Follows `count` links, and returns where that ends. */
static inline void *loop_chase(void *link, size_t count) {
  __asm__ volatile(LOOP("mov (%[link]), %[link]")
                   : [count] "+r"(count), [link] "+r"(link)
                   :
                   : "cc", "memory");
  return link;
}

/* Moves each of `count` chains on by one link. */
static inline void loop_chase_each(void **links, size_t count) {
  __asm__ volatile(LOOP("mov -8(%[links],%[count],8), %%rax\n mov (%%rax), %%rax\n"
                        "mov %%rax, -8(%[links],%[count],8)")
                   : [count] "+r"(count)
                   : [links] "r"(links)
                   : "rax", "cc", "memory");
}

/* Reads a word at each of `count` offsets. */
static inline void loop_gather(const char *memory, const uint32_t *offsets, size_t count) {
  __asm__ volatile(
      LOOP("mov (%[offsets]), %%eax\n mov (%[memory],%%rax), %%rax\n add $4, %[offsets]")
      : [count] "+&r"(count), [offsets] "+&r"(offsets)
      : [memory] "r"(memory)
      : "rax", "cc", "memory");
}

/* Reads a word of each of `count` lines. */
static inline void loop_stream(const char *lines, size_t count) {
  __asm__ volatile(LOOP("mov (%[lines]), %%rax\n add $64, %[lines]")
                   : [count] "+r"(count), [lines] "+r"(lines)
                   :
                   : "rax", "cc", "memory");
}

/* The same, but each load waits for the last, and then for some 40 cycles of arithmetic. So no load
 * runs ahead, and only a prefetcher can hide a miss. */
static inline void loop_paced_stream(const char *lines, size_t count) {
  __asm__ volatile(LOOP("mov (%[lines]), %%rax\n and $0, %%rax\n" REPEAT(
      12, "imul %%rax, %%rax") "lea 64(%[lines],%%rax), %[lines]")
                   : [count] "+r"(count), [lines] "+r"(lines)
                   :
                   : "rax", "cc", "memory");
}

/* Jumps into a row of one-byte no-ops, so far that %[gap] of them are left. */
#define GAP "lea 1f(%%rip), %%rax\n sub %[gap], %%rax\n jmp *%%rax\n .fill 1024, 1, 0x90\n 1:\n"

/* Follows two chains in turn, with `gap` instructions, at most 1024, after each load. */
static inline void loop_spaced_chases(void **links, size_t gap, size_t count) {
  __asm__ volatile(LOOP("mov (%[one]), %[one]\n" GAP "mov (%[other]), %[other]\n" GAP)
                   : [count] "+&r"(count), [one] "+&r"(links[0]), [other] "+&r"(links[1])
                   : [gap] "r"(gap)
                   : "rax", "cc", "memory");
}

#endif
