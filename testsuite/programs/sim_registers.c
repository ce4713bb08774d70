/* Writes parts of a register, in one block with other writes to it, and prints the whole. */
#include <stdio.h>

#define SHOW(code)                                                                                 \
  do {                                                                                             \
    unsigned long value = 0x1122334455667788, other = 0x99AABBCCDDEEFF01;                          \
    __asm__ volatile("jmp 1f; 1:" code : "+a"(value), "+d"(other) : : "rbx", "rcx", "cc");         \
    printf("%lx\n", value);                                                                        \
  } while (0)

int main(void) {
  SHOW("mov %%dl, %%al");
  SHOW("cmp %%rdx, %%rax; setb %%al; add %%rax, %%rax");
  SHOW("xor %%eax, %%eax; test %%rdx, %%rdx; setne %%al; lea 5(,%%rax,8), %%rax");
  SHOW("not %%rax; mov %%dh, %%ah; mov %%dl, %%al; inc %%rax");
  SHOW("mov %%dl, %%al; mov %%dh, %%ah; inc %%rax");
  SHOW("not %%rax; mov %%dx, %%ax; mov %%dh, %%al; inc %%rax");
  SHOW("mov %%dh, %%al; mov %%dx, %%ax; inc %%rax");
  SHOW("mov %%dl, %%al; add %%eax, %%eax; mov %%dh, %%al");
  SHOW("xor %%eax, %%eax; mov $-1, %%rdx; cpuid; mov $7, %%dl; mov %%rdx, %%rax; shr $32, %%rax");
  return 0;
}
