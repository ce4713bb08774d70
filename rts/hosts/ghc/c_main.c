/* Linked under -no-hs-main only. By the time that a C main calls hs_init it may have read input or
 * written output, so a restart under the simulator has to come before main. */
#include "host.h"

#include <stdlib.h>

/* glibc passes main's arguments to constructors. The library's own has priority 101 and must run
 * first; the program's come later unless they ask for these priorities too. */
__attribute__((constructor(102))) static void prepare(int argc, char **argv) {
  char *flags = papirts_ghc_gather_flags(NULL, true);
  /* The policy is not known until hs_init, so errors are left for then. */
  papirts_config config = {.size = sizeof config,
                           .options = PAPIRTS_SHARE_FLAGS | PAPIRTS_MAY_RESTART,
                           .host_name = "ghc",
                           .flags = flags};
  papirts_prepare(argc, argv, &config);
  free(flags);
}
