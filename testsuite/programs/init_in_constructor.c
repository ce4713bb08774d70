/* Starts papirts from a constructor, which the link puts before those of the library's object. */
#include <papirts.h>

__attribute__((constructor)) static void start(int argc, char **argv) {
  papirts_init(&argc, &argv,
               &(papirts_config){.size = sizeof(papirts_config),
                                 .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART});
}

int main(void) {
  return 0;
}
