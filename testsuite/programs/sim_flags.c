/* Carries the condition flags across jumps, calls and returns to instructions that read them, and
 * prints what those saw. The simulator drops flags that it takes to be dead; these are not. */
#include <stdio.h>

/* The first comparison is stored in full, so it is what a wrongly dropped second one leaves. */
#define CARRY(path)                                                                                \
  do {                                                                                             \
    long seen = 0;                                                                                 \
    __asm__ volatile("lea -128(%%rsp), %%rsp; cmp %1, %2; lea 8f(%%rip), %%rcx; push %%rcx; ret;"  \
                     "8: cmp %2, %1; jne 9f; nop; 9:" path "; lea 128(%%rsp), %%rsp"               \
                     : "+&a"(seen)                                                                 \
                     : "d"(left), "S"(right)                                                       \
                     : "rcx", "r8", "cc", "memory");                                               \
    printf(" %ld", seen);                                                                          \
  } while (0)

static __attribute__((noinline)) void carry_flags(long left, long right) {
  CARRY("setb %%al");
  CARRY("adc %%rax, %%rax");
  CARRY("sbb $0, %%rax");
  CARRY("adc $1000, %%eax");
  CARRY("inc %%rcx; jmp 1f; 1: setb %%al");
  CARRY("not %%rcx; setb %%al");
  CARRY("mov $0, %%ecx; shl %%cl, %%r8; setb %%al");
  CARRY("jmp 1f; add %%eax, %%eax; 1: setb %%al");
  CARRY("call 1f; jmp 2f; 1: ret; 2: setb %%al");
  CARRY("jb 1f; mov $1, %%eax; 1:");
  /* Operands whose bytes read as arithmetic if a length is misjudged. */
  CARRY("movabs $0x0101010101010101, %%r8; setb %%al");
  CARRY("mov $0x01010101, %%r8d; mov $0x0101, %%cx; setb %%al");
  CARRY("lea 0x01010101(,%%rcx,2), %%r8; lea 0x01010101(%%rip), %%r8; setb %%al");
  CARRY("lea 1(%%rsp), %%r8; lea 0x01010101(%%rcx), %%r8; setb %%al");
  CARRY("movq $0x01010101, -8(%%rsp); movzbl -8(%%rsp), %%ecx; setb %%al");
  printf("\n");
}

int main(int argc, char **argv) {
  (void)argv;
  for (long left = 0; left <= 2L * argc; left++)
    carry_flags(left, argc);
  return 0;
}
