/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The way into Valgrind's core, beyond what its headers offer to tools. The tool is linked
 * statically, so the linker can send the core's calls of a function to one of ours. That works for
 * calls from one of the core's files to another. mk/sim.mk lists these functions. */
#ifndef SIM_CORE_H
#define SIM_CORE_H

#include "pub_tool_basics.h"

/* After a declaration: this function is called in place of the core's. */
#define REPLACES(symbol) __asm__("__wrap_" #symbol)
/* After a declaration: this is the core's function that was replaced. */
#define ORIGINAL(symbol) __asm__("__real_" #symbol)

SysRes core_system_call(UWord number, UWord first, UWord second, UWord third, UWord fourth,
                        UWord fifth, UWord sixth, UWord seventh, UWord eighth)
    ORIGINAL(vgPlain_do_syscall);

/* A system call of the tool's own. */
static inline SysRes kernel_call(UWord number, UWord first, UWord second, UWord third) {
  return core_system_call(number, first, second, third, 0, 0, 0, 0, 0);
}

/* Valgrind's copy of stderr, or -1. It is the first member of a structure. */
extern Int core_log_descriptor __asm__("vgPlain_log_output_sink");

#endif
