/* Keeps nothing alive, so that the size of the roots decides how often libgc collects. */
#include <gc/gc.h>
#include <stdio.h>
#ifndef WITHOUT_PAPIRTS
#include <papirts_boehm.h>
#endif

int main(int argc, char **argv) {
#ifdef WITHOUT_PAPIRTS
  (void)argc, (void)argv;
#else
  papirts_boehm_init(&argc, &argv);
#endif
  GC_INIT();
  for (int i = 0; i < 3000000; i++)
    if (!GC_MALLOC(32))
      return 1;
  printf("%lu\n", (unsigned long)GC_get_gc_no());
}
