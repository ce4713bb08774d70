/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind's instrumentation callback. */
#ifndef SIM_INSTRUMENT_H
#define SIM_INSTRUMENT_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

IRSB *instrument(VgCallbackClosure *closure, IRSB *original, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);

#endif
