/* How the library tells the simulator which work is its own, and so is not to be counted.
 *
 * A mark is an x86 instruction that does nothing, `nopl NUMBER(%rax,%rax)`, which the simulator
 * recognises when it translates it. A client request would be far slower there, and is several
 * instructions outside it. The simulator has no libc, so this file includes nothing. */
#ifndef PAPIRTS_PROTOCOL_OWN_WORK_H
#define PAPIRTS_PROTOCOL_OWN_WORK_H

#define OWN_WORK_OPCODE 0x0F, 0x1F, 0x84, 0x00
#define OWN_WORK_BEGINS 0x50525742
#define OWN_WORK_ENDS 0x50525745

#ifdef __x86_64__
#define OWN_WORK_TEXT(...) #__VA_ARGS__
#define OWN_WORK_CODE(number, ...)                                                                 \
  ".byte " OWN_WORK_TEXT(__VA_ARGS__) "; .long " OWN_WORK_TEXT(number)
#define OWN_WORK_MARK(number)                                                                      \
  __asm__ volatile(OWN_WORK_CODE(number, OWN_WORK_OPCODE) : : : "memory")
#else
#define OWN_WORK_MARK(number) ((void)0)
#endif

static inline __attribute__((always_inline)) void own_work_ends(const char *unused) {
  (void)unused;
  OWN_WORK_MARK(OWN_WORK_ENDS);
}

/* Put it first in a function that the program, or libc for it, calls. The work is ours until the
 * function returns, with all that it calls. So it must not call the program's code. */
#define OWN_WORK_UNTIL_RETURN()                                                                    \
  OWN_WORK_MARK(OWN_WORK_BEGINS);                                                                  \
  __attribute__((cleanup(own_work_ends), unused)) const char own_work = 0

#endif
