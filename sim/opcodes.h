/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which x86-64 instructions are branches. */
#ifndef SIM_OPCODES_H
#define SIM_OPCODES_H

#include "pub_tool_basics.h"

enum branch_kind { NOT_A_BRANCH, CONDITIONAL_BRANCH, INDIRECT_BRANCH, OTHER_BRANCH };

enum branch_kind branch_kind_at(Addr address, UInt length);

#endif
