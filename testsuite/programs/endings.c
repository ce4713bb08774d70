/* A linked program that touches 1000 pages in a region, collects once, and then does what its
 * arguments say. */
#include "workload.h"

#include <papirts.h>
#include <signal.h>
#include <string.h>

static void spin(void) {
  for (volatile int i = 0; i < 5000000; i++)
    continue;
}

int main(int argc, char **argv) {
  papirts_config config = {.size = sizeof config,
                           .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART | PAPIRTS_STAY_IN_INIT,
                           .host_name = "toy"};
  papirts_init(&argc, &argv, &config);
  if (argc > 1 && strcmp(argv[1], "refuse") == 0)
    return 1;
  papirts_phase_set(PAPIRTS_PHASE_MUTATOR);
  papirts_setting("heap", "large");
  papirts_region_begin("pages");
  touch_pages(1000);
  papirts_region_end("pages");
  papirts_gc_begin();
  papirts_gc_end(NULL);
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "spin") == 0)
      spin();
    else if (strcmp(argv[i], "exec") == 0)
      execvp(argv[i + 1], argv + i + 1);
    else if (strcmp(argv[i], "_exit") == 0)
      _exit(5);
    else
      (void)raise((int)strtol(argv[i], NULL, 10));
  }
}
