/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The little that the tool needs to know of x86-64 machine code. */
#ifndef SIM_OPCODES_H
#define SIM_OPCODES_H

#include "pub_tool_basics.h"

enum branch_kind { NOT_A_BRANCH, CONDITIONAL_BRANCH, INDIRECT_BRANCH, OTHER_BRANCH };

enum branch_kind branch_kind_at(Addr address, UInt length);

/* Whether the code at `address` is sure to overwrite the condition flags before it reads them.
 * Looks at no byte outside `start` to `end`. */
Bool overwrites_flags(Addr address, Addr start, Addr end);

#endif
