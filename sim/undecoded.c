/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind raises SIGILL for any instruction that it does not know. That is right only if the CPU
 * would raise it too. */
#include "pub_tool_basics.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_vki.h"

#include "core.h"
#include "failure.h"
#include "prefixes.h"

#include <cpuid.h>

enum { AVX512_PREFIX = 0x62, BYTES_SHOWN = 6 };

static Bool cpu_has_avx512(void) {
  UInt unused = 0, features = 0;
  return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) && features & bit_AVX512F;
}

static Bool is_illegal_on_cpu(const UChar *opcode) {
  static const UChar removed_from_64_bits[] = {0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f,
                                               0x27, 0x2f, 0x37, 0x3f, 0x60, 0x61, 0x82,
                                               0x9a, 0xce, 0xd4, 0xd6, 0xea};
  for (SizeT i = 0; i < sizeof removed_from_64_bits; i++)
    if (opcode[0] == removed_from_64_bits[i])
      return True;
  UInt extension = opcode[1] >> 3 & 7;
  switch (opcode[0]) {
  case 0x0f: /* ud2, ud1 and ud0, with which compilers and runtimes trap on purpose */
    return opcode[1] == 0x0b || opcode[1] == 0xb9 || opcode[1] == 0xff;
  case 0xfe:
    return extension > 1;
  case 0xff:
    return extension == 7;
  case AVX512_PREFIX:
    return !cpu_has_avx512();
  default:
    return False;
  }
}

void core_raise_sigill(ThreadId thread, Addr address) ORIGINAL(vgPlain_synth_sigill);
void judge_instruction(ThreadId thread, Addr address) REPLACES(vgPlain_synth_sigill);
void judge_instruction(ThreadId thread, Addr address) {
  UChar code[2 * LONGEST_INSTRUCTION] = {0};
  for (SizeT i = 0; i < LONGEST_INSTRUCTION; i++)
    if (VG_(am_is_valid_for_client)(address + i, 1, VKI_PROT_READ))
      code[i] = *(const UChar *)(address + i);
  const UChar *opcode = after_prefixes(code);
  if (is_illegal_on_cpu(opcode)) {
    core_raise_sigill(thread, address);
    return;
  }
  HChar bytes[3 * BYTES_SHOWN + 1];
  for (SizeT i = 0; i < BYTES_SHOWN; i++)
    VG_(sprintf)(bytes + 3 * i, " %02x", code[i]);
  failure_stop("Valgrind cannot run the %sinstruction at %#lx (bytes%s). Build the program for an "
               "older CPU, as with -march=x86-64-v3 in place of -march=native",
               opcode[0] == AVX512_PREFIX ? "AVX-512 " : "", address, bytes);
}
