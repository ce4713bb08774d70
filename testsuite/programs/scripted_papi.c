/* Sets a counter of PAPI's software-defined-events component by a known amount in each phase. */
#include <papirts.h>
#include <sde_lib.h>

static long long steps;

int main(int argc, char **argv) {
  papi_sde_register_counter(papi_sde_init("script"), "steps", PAPI_SDE_RO | PAPI_SDE_DELTA,
                            PAPI_SDE_long_long, &steps);
  if (papirts_init(&argc, &argv, NULL) != PAPIRTS_OK)
    return 2;
  for (unsigned round = 0; round < 10; round++) {
    steps += 1000;
    papirts_gc_begin();
    steps += round % 5 == 0 ? 5000000000 : 7;
    papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info), .kind = round % 5 == 0});
  }
  papirts_finish();
}
