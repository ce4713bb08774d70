/* Restarts the program under the simulator before any constructor, its libraries' included. */
#include "host.h"

#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

static jmp_buf *asking;
static RtsConfig answer;

void papirts_ghc_answer_if_asked(const RtsConfig *config) {
  if (!asking)
    return;
  answer = *config;
  longjmp(*asking, 1);
}

int main(int argc, char **argv);

/* The policy and -with-rtsopts are constants in the main that GHC generates, which does nothing but
 * pass them to hs_init_ghc. So it is called, and left there. */
static RtsConfig ask_generated_main(int argc, char **argv) {
  jmp_buf back;
  asking = &back;
  if (setjmp(back) == 0)
    main(argc, argv);
  asking = NULL;
  return answer;
}

static void restart_if_needed(int argc, char **argv, char **environment) {
  if (!environ) /* the C library sets it later */
    environ = environment;
  /* The policy of a C main is not known until it calls hs_init. */
  RtsConfig rts = PAPIRTS_GHC_GENERATES_MAIN ? ask_generated_main(argc, argv)
                                             : (RtsConfig){.rts_opts_enabled = RtsOptsAll};
  unsigned options = papirts_ghc_options(&rts);
  char *flags = papirts_ghc_gather_flags(rts.rts_opts, !(options & PAPIRTS_IGNORE_ENVIRONMENT));
  papirts_prepare(
      argc, argv,
      &(papirts_config){
          .size = sizeof(papirts_config), .options = options, .host_name = "ghc", .flags = flags});
  free(flags);
}

static void (*first_of_all)(int, char **, char **)
    __attribute__((section(".preinit_array"), used)) = restart_if_needed;
