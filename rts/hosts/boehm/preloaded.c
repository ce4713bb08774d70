/* The host for an unmodified program on a shared libgc. */
#include "hosts/preloaded.h"
#include "hosts/boehm/hooks.h"

#include <dlfcn.h>

static bool is_present(void) {
#define REQUIRE(name)                                                                              \
  if (!dlsym(RTLD_DEFAULT, "GC_" #name))                                                           \
    return false;
  BOEHM_FUNCTIONS(REQUIRE)
  return true;
}

static void start(unsigned options) {
  struct boehm_functions functions;
#define RESOLVE(name) *(void **)&functions.name = dlsym(RTLD_DEFAULT, "GC_" #name);
  BOEHM_FUNCTIONS(RESOLVE)
  boehm_start(&functions, NULL, NULL, options, BOEHM_NOTE);
}

const struct preloaded_host boehm_host = {is_present, start};
