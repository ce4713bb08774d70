/* Linked into a C program that knows nothing of papirts, this makes it take papirts's flags. */
#include <papirts.h>

__attribute__((constructor)) static void start(int argc, char **argv) {
  papirts_config config = {.size = sizeof config,
                           .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART |
                                      PAPIRTS_MAY_RERUN_CONSTRUCTORS};
  papirts_init(&argc, &argv, &config);
}
