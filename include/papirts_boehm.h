/* The host for programs that are linked with the Boehm collector: pkg-config papirts-boehm. */
#ifndef PAPIRTS_BOEHM_H
#define PAPIRTS_BOEHM_H

#include "papirts.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Call this first in main, before GC_INIT, in place of papirts_init. It takes +RTS ... -RTS out of
 * the arguments. It exits after help or a bad flag, and restarts the program under the simulator if
 * the flags need that. The reports are written by exit().
 *
 * A collection-event callback that is already set goes on being called. One that is set later must
 * call the one that GC_get_on_collection_event gave it. Each further thread should begin with
 * papirts_thread_begin. */
PAPIRTS_API void papirts_boehm_init(int *argc, char ***argv);

/* So that the restart comes before every constructor. Code for a shared library cannot ask for
 * that, so in a file that is compiled with -fPIC it is left to PAPIRTS_RESTART_EARLY. */
#if defined(__PIE__) || !defined(__PIC__)
PAPIRTS_RESTART_EARLY_AS(papirts_boehm_restart_early, PAPIRTS_MAY_RESTART, "");
#endif

#ifdef __cplusplus
}
#endif

#endif
