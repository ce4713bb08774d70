/* The instructions of the known loops. They are assembly, so that no compiler or option changes
 * their counts. Only loops.c includes this.
 *
 * %[state] is a linear congruential generator. Its low bits visit every place once, in an order
 * that no prefetcher follows, and its highest bit is a coin that no predictor learns. */
#ifndef PAPIRTS_DOCTOR_LOOP_CODE_H
#define PAPIRTS_DOCTOR_LOOP_CODE_H

/* clang-format off */
#if defined(__x86_64__)

#define HAS_LOOP_CODE true
#define REPEAT "dec %[steps]; jnz 1b\n"
#define MULTIPLY "imul %[factor], %[state]\n"
#define NEXT_STATE MULTIPLY "inc %[state]\n"
#define NEXT_PLACE NEXT_STATE "mov %[state], %[work]; and %[mask], %[work]; imul %[stride], %[work]\n"
#define LOAD(offset) "mov " #offset "(%[memory]), %[work]\n"
#define STORE(offset) "mov %[state], " #offset "(%[memory])\n"
#define LOAD_INTO_STATE "add (%[memory],%[work]), %[state]\n"
#define STORE_AT_PLACE "mov %[state], (%[memory],%[work])\n"
#define BRANCH_ON_COIN "test %[mask], %[state]; jnz 2f; nop; 2:\n"
/* The compiler may keep data in the 128 bytes below the stack pointer. */
#define BEFORE_CALLS "lea -128(%%rsp), %%rsp; jmp 4f\n" \
                     ".balign 32; 3: endbr64; ret; .balign 32; endbr64; ret\n" \
                     "4: lea 3b(%%rip), %[memory]\n"
#define CALL_ON_COIN "mov %[state], %[work]; and %[mask], %[work]; shr $58, %[work]\n" \
                     "add %[memory], %[work]; call *%[work]\n"
#define AFTER_CALLS "lea 128(%%rsp), %%rsp\n"
#define CLOBBERED "cc", "memory"
#define FLUSH_LINE "clflush (%0)"
#define AWAIT_FLUSHES "mfence"

#elif defined(__aarch64__)

#define HAS_LOOP_CODE true
#define REPEAT "subs %[steps], %[steps], #1; b.ne 1b\n"
#define MULTIPLY "mul %[state], %[state], %[factor]\n"
#define NEXT_STATE MULTIPLY "add %[state], %[state], #1\n"
#define NEXT_PLACE NEXT_STATE "and %[work], %[state], %[mask]; mul %[work], %[work], %[stride]\n"
#define LOAD(offset) "ldr %[work], [%[memory], " #offset "]\n"
#define STORE(offset) "str %[state], [%[memory], " #offset "]\n"
#define LOAD_INTO_STATE "ldr %[work], [%[memory], %[work]]; add %[state], %[state], %[work]\n"
#define STORE_AT_PLACE "str %[state], [%[memory], %[work]]\n"
#define BRANCH_ON_COIN "tst %[state], %[mask]; b.ne 2f; nop; 2:\n"
/* Hint 34 marks the target of a call, for CPUs that check. */
#define BEFORE_CALLS "b 4f; .balign 32; 3: hint #34; ret; .balign 32; hint #34; ret\n" \
                     "4: adr %[memory], 3b\n"
#define CALL_ON_COIN "and %[work], %[state], %[mask]\n" \
                     "add %[work], %[memory], %[work], lsr #58; blr %[work]\n"
#define AFTER_CALLS ""
#define CLOBBERED "cc", "memory", "x30"
#define FLUSH_LINE "dc civac, %0"
#define AWAIT_FLUSHES "dsb sy"

#else

#define HAS_LOOP_CODE false

#endif
/* clang-format on */

#endif
