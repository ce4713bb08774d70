/* Asks the CPU for something that Valgrind does not do. Natively, each case prints 0. */
#include <float.h>
#include <fpu_control.h>
#include <stdio.h>
#include <string.h>
#include <xmmintrin.h>

enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x0040 };

static volatile double least_normal = DBL_MIN, subnormal = DBL_MIN / 4, result;

static void copy_from_thread_block(void) {
  char copy[8], *to = copy;
  size_t offset = 0, count = sizeof copy;
  __asm__ volatile("fs rep movsb" : "+D"(to), "+S"(offset), "+c"(count) : : "memory");
}

int main(int argc, char **argv) {
  const char *name = argv[argc - 1];
  if (strcmp(name, "traps") == 0) {
    _mm_setcsr(_mm_getcsr() & ~(unsigned)_MM_MASK_DIV_ZERO);
  } else if (strcmp(name, "x87_traps") == 0) {
    fpu_control_t control = _FPU_DEFAULT & ~_FPU_MASK_ZM;
    _FPU_SETCW(control);
  } else if (strcmp(name, "tiny_result") == 0) {
    _mm_setcsr(_mm_getcsr() | FLUSH_RESULTS);
    result = least_normal / 2;
  } else if (strcmp(name, "tiny_operand") == 0) {
    _mm_setcsr(_mm_getcsr() | FLUSH_OPERANDS);
    result = subnormal * DBL_MAX;
  } else if (strcmp(name, "tiny_comparison") == 0) {
    _mm_setcsr(_mm_getcsr() | FLUSH_OPERANDS);
    result = subnormal > 0;
  } else {
    copy_from_thread_block();
  }
  printf("%g\n", result);
}
