/* The part of the Boehm host that does not depend on how the collector was found. It calls libgc
 * through a table only, which the linker or dlsym can fill. */
#ifndef PAPIRTS_BOEHM_HOOKS_H
#define PAPIRTS_BOEHM_HOOKS_H

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>

#include "papirts.h"

/* libgc's functions, without their GC_ prefix. Those after the first three take no lock, so the
 * collector's callback may use them. */
#define BOEHM_FUNCTIONS(X)                                                                         \
  X(register_has_static_roots_callback)                                                            \
  X(get_on_collection_event)                                                                       \
  X(set_on_collection_event)                                                                       \
  X(get_gc_no)                                                                                     \
  X(get_parallel)                                                                                  \
  X(get_total_bytes)                                                                               \
  X(get_version)                                                                                   \
  X(is_incremental_mode)

struct boehm_functions {
#define BOEHM_FIELD(name) __typeof__(GC_##name) *(name);
  BOEHM_FUNCTIONS(BOEHM_FIELD)
#undef BOEHM_FIELD
};

#define BOEHM_NOTE                                                                                 \
  "Lazy sweeping, finalizers and the marking steps between the pauses of incremental mode are "    \
  "counted as mutator."

/* Calls papirts_init with `options` and `note` and, if there is anything to count, hooks the
 * collector. Only the first call has an effect. */
void boehm_start(const struct boehm_functions *functions, int *argc, char ***argv, unsigned options,
                 const char *note);

#endif
