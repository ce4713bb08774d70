/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes arithmetic on floats and doubles obey fesetround. */
#ifndef SIM_ROUNDING_H
#define SIM_ROUNDING_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* For a block that is yet to be instrumented: notices when the program first changes the mode. */
IRSB *watch_rounding_mode(IRSB *block);

/* For one that has been, so that the accesses which this adds are not counted. */
IRSB *obey_rounding_mode(IRSB *block);

/* Stops the program, which has unmasked a floating-point exception. */
void refuse_floating_point_traps(void);

#endif
