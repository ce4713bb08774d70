/* The Boehm host's entry point for a program that is linked with libgc. */
#include "papirts_boehm.h"

#include "hooks.h"

#define LINKED(name) .name = GC_##name,

void papirts_boehm_init(int *argc, char ***argv) {
  static const struct boehm_functions functions = {BOEHM_FUNCTIONS(LINKED)};
  boehm_start(&functions, argc, argv, PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART,
              BOEHM_NOTE " A thread that does not call papirts_thread_begin is counted as other "
                         "until it first collects.");
}
