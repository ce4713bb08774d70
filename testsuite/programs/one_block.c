/* Four functions that fall through into one another, so that they are one block to the simulator.
 * The first three read close together, and only the second enters a new cache line. */
#include <papirts.h>

#define FUNCTION(name, code)                                                                       \
  ".type " name ", @function\n" name ": .cfi_startproc\n" code "\n.cfi_endproc\n.size " name       \
  ", .-" name "\n"

__asm__(".text\n" FUNCTION("before", "add 56(%rdi), %rax"));
__asm__(FUNCTION("culprit", "add 64(%rdi), %rax"));
__asm__(FUNCTION("after", "add 72(%rdi), %rax"));
__asm__(FUNCTION("saver",
                 "push %rbx; .cfi_def_cfa_offset 16; pop %rbx; .cfi_def_cfa_offset 8; ret"));

long before(const char *line);

enum { LINE = 64, CALLS = 5000 };
static _Alignas(LINE) char lines[CALLS + 1][LINE];

int main(int argc, char **argv) {
  papirts_config config = {.size = sizeof config, .options = PAPIRTS_MAY_RESTART};
  if (papirts_init(&argc, &argv, &config) != 0)
    return 1;
  for (int call = 0; call < CALLS; call++)
    before(lines[call]);
  papirts_finish();
  return 0;
}
