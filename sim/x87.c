/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind keeps the x87 registers as doubles, which drops 11 bits. Here the full values are kept
 * beside those, and the real CPU runs each instruction: the registers in use are pushed on its
 * stack, and popped again afterwards. Valgrind's state stays up to date, for the instructions that
 * are left to it. */
#include "x87.h"

#include "rounding.h"

enum {
  REGISTERS = 8,
  CONDITION_BITS = 0x4700,
  DEFAULT_CONTROL = 0x037f,
  EXCEPTION_MASKS = 0x003f,
  PRECISION_BITS = 0x0300,
  ROUNDING_SHIFT = 10,
  CARRY = 0x01,
  PARITY = 0x04,
  ZERO = 0x40
};

struct extended {
  ULong fraction;
  UShort exponent;
} __attribute__((packed, may_alias));

/* In Valgrind's second set of spare registers, which it saves around a signal handler and copies
 * to a new thread. All zeroes is the state at the start. */
struct full_state {
  V256 unread; /* optimiser.c writes here */
  struct full_register {
    struct extended value;
    ULong as_double; /* if Valgrind's register differs, something else has written that */
  } registers[REGISTERS];
  UShort precision_dropped; /* the PRECISION_BITS that are clear in the control word */
};

/* Each instruction followed by `ret`, in 4 bytes. An opcode has 64 with registers, and then 8 whose
 * operand is at rdi. */
extern const UChar x87_stubs[];
__asm__(".pushsection .text\n"
        "x87_stubs:\n"
        ".irp opcode, 0xd8, 0xd9, 0xda, 0xdb, 0xdc, 0xdd, 0xde, 0xdf\n"
        "  .set .Lform, 0\n"
        "  .rept 64\n"
        "    .byte \\opcode, 0xc0 + .Lform, 0xc3, 0xcc\n"
        "    .set .Lform, .Lform + 1\n"
        "  .endr\n"
        "  .irp extension, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "    .byte \\opcode, 8 * \\extension + 7, 0xc3, 0xcc\n"
        "  .endr\n"
        ".endr\n"
        ".popsection");

static const UChar *stub_for(UWord instruction) {
  SizeT form = x87_has_operand(instruction) ? 64 + x87_extension(instruction) : instruction & 63;
  return x87_stubs + 4 * ((SizeT)(x87_opcode(instruction) & 7) * 72 + form);
}

/* Whether it is a comparison, or another instruction that leaves a result in the status word. */
static Bool sets_condition(UWord instruction) {
  UInt extension = x87_extension(instruction);
  if (!(x87_opcode(instruction) & 1) && !x87_is_conditional_move(instruction) &&
      (extension == 2 || extension == 3))
    return True;
  switch (instruction) {
  case 0xd9e4: /* ftst */
  case 0xd9e5: /* fxam */
  case 0xd9f2: /* fptan */
  case 0xd9f5: /* fprem1 */
  case 0xd9f8: /* fprem */
  case 0xd9fb: /* fsincos */
  case 0xd9fe: /* fsin */
  case 0xd9ff: /* fcos */
  case 0xdae9: /* fucompp */
    return True;
  default:
    return (instruction & 0xfff0) == 0xdde0; /* fucom and fucomp */
  }
}

static struct full_state *full_state_of(VexGuestAMD64State *state) {
  return (struct full_state *)(state + 2);
}

static UShort control_word(VexGuestAMD64State *state) {
  return (UShort)((DEFAULT_CONTROL ^ full_state_of(state)->precision_dropped) |
                  (state->guest_FPROUND & 3) << ROUNDING_SHIFT);
}

/* The index of ST(depth) in the arrays. */
static UInt slot(const VexGuestAMD64State *state, Int depth) {
  return (state->guest_FTOP + (UInt)depth) % REGISTERS;
}

static void move_if(VexGuestAMD64State *state, UWord instruction) {
  static const UChar conditions[] = {CARRY, ZERO, CARRY | ZERO, PARITY};
  Bool holds = (LibVEX_GuestAMD64_get_rflags(state) & conditions[x87_extension(instruction)]) != 0;
  if (holds == (x87_opcode(instruction) & 1)) /* an odd opcode negates the condition */
    return;
  UInt to = slot(state, 0), from = slot(state, (Int)(instruction & 7));
  state->guest_FPREG[to] = state->guest_FPREG[from];
  full_state_of(state)->registers[to] = full_state_of(state)->registers[from];
}

static void copy_operand(void *to, const void *from, Int bytes) {
  if (bytes == 2)
    *(UShort *)to = *(const UShort *)from;
  else if (bytes == 4)
    *(UInt *)to = *(const UInt *)from;
  else if (bytes == 8)
    *(ULong *)to = *(const ULong *)from;
  else
    *(struct extended *)to = *(const struct extended *)from;
}

struct outcome {
  struct full_register stack[REGISTERS];
  Int depth, pushed; /* the latter is negative after a pop */
  UShort status;
  ULong flags;
};

/* The compiler uses no x87 register in this file, so they last from one statement to the next. */
static void run_on_cpu(VexGuestAMD64State *state, Int depth, const UChar *stub,
                       struct extended *operand, struct outcome *outcome) {
  UShort own_control = 0, control = control_word(state), before = 0, after = 0;
  __asm__ volatile("fnstcw %0" : "=m"(own_control));
  if (control != own_control)
    __asm__ volatile("fldcw %0" : : "m"(control));
  for (Int i = depth - 1; i >= 0; i--) {
    const struct full_register *full = &full_state_of(state)->registers[slot(state, i)];
    if (full->as_double == state->guest_FPREG[slot(state, i)])
      __asm__ volatile("fldt %0" : : "m"(full->value));
    else
      __asm__ volatile("fldl %0" : : "m"(state->guest_FPREG[slot(state, i)]));
  }
  /* The call must step over the red zone, where the compiler may keep variables. */
  __asm__ volatile("fnstsw %0; lea -128(%%rsp), %%rsp; call *%3; pushfq; pop %2\n"
                   "lea 128(%%rsp), %%rsp; fnstsw %1"
                   : "=m"(before), "=m"(after), "=&r"(outcome->flags)
                   : "r"(stub), "D"(operand)
                   : "cc", "memory");
  enum { TOP_SHIFT = 11, MOST_POPS = 2 };
  outcome->status = after;
  outcome->pushed = (((before >> TOP_SHIFT) - (after >> TOP_SHIFT) + MOST_POPS) & 7) - MOST_POPS;
  outcome->depth = VG_MIN(VG_MAX(depth + outcome->pushed, 0), REGISTERS);
  for (Int i = 0; i < outcome->depth; i++)
    __asm__ volatile("fstl %0; fstpt %1"
                     : "=m"(outcome->stack[i].as_double), "=m"(outcome->stack[i].value));
  __asm__ volatile("emms"); /* an instruction that read an empty register may have filled it */
  if (control != own_control)
    __asm__ volatile("fldcw %0" : : "m"(own_control));
}

static void commit(VexGuestAMD64State *state, const struct outcome *outcome) {
  for (Int i = 0; i < -outcome->pushed; i++)
    state->guest_FPTAG[slot(state, i)] = 0;
  state->guest_FTOP = slot(state, -outcome->pushed);
  if (outcome->pushed > 0)
    state->guest_FPTAG[slot(state, 0)] = 1;
  for (Int i = 0; i < outcome->depth; i++) {
    full_state_of(state)->registers[slot(state, i)] = outcome->stack[i];
    state->guest_FPREG[slot(state, i)] = outcome->stack[i].as_double;
  }
}

/* The program's memory is touched before any of its registers change, since that may fault. */
static ULong compute(VexGuestAMD64State *state, UWord instruction, void *operand) {
  struct extended copy = {0};
  if (x87_has_operand(instruction) && !x87_writes_operand(instruction))
    copy_operand(&copy, operand, x87_operand_bytes(instruction));
  if ((instruction & 0xfff0) == 0xddd0) /* fst and fstp may fill an empty register */
    state->guest_FPTAG[slot(state, (Int)(instruction & 7))] = 1;
  Int depth = REGISTERS;
  while (depth > 0 && !state->guest_FPTAG[slot(state, depth - 1)])
    depth--;
  struct outcome outcome;
  run_on_cpu(state, depth, stub_for(instruction), &copy, &outcome);
  if (x87_has_operand(instruction) && x87_writes_operand(instruction))
    copy_operand(operand, &copy, x87_operand_bytes(instruction));
  commit(state, &outcome);
  if (sets_condition(instruction))
    state->guest_FC3210 = outcome.status & CONDITION_BITS;
  return outcome.flags & (CARRY | PARITY | ZERO);
}

ULong x87_run(VexGuestAMD64State *state, UWord instruction, void *operand) {
  Bool is_about_control = x87_opcode(instruction) == 0xd9 && x87_has_operand(instruction) &&
                          x87_extension(instruction) >= 5;
  if (is_about_control && x87_writes_operand(instruction)) {
    *(UShort *)operand = control_word(state);
  } else if (is_about_control) {
    UShort control = *(const UShort *)operand;
    if (~control & EXCEPTION_MASKS)
      refuse_floating_point_traps();
    full_state_of(state)->precision_dropped = ~control & PRECISION_BITS;
    state->guest_FPROUND = control >> ROUNDING_SHIFT & 3;
  } else if (x87_is_conditional_move(instruction)) {
    move_if(state, instruction);
  } else {
    return compute(state, instruction, operand);
  }
  return 0;
}
