/* The host for OCaml, native and bytecode, on the runtime's four timing hooks. */
#include "hosts/preloaded.h"

#include <dlfcn.h>
#include <stdlib.h>

enum kind { MINOR, MAJOR };

static _Thread_local struct {
  unsigned depth, nested_minors;
} thread __attribute__((tls_model("initial-exec")));

static void begin(void) {
  if (thread.depth++ == 0)
    papirts_gc_begin();
}

static void end_as(enum kind kind) {
  papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info), .kind = kind});
}

static void end_minor(void) {
  if (--thread.depth == 0)
    end_as(MINOR);
  else
    thread.nested_minors++;
}

/* A minor collection inside a slice is counted, but its work is the slice's. */
static void end_slice(void) {
  if (--thread.depth > 0)
    return;
  end_as(MAJOR);
  for (; thread.nested_minors > 0; thread.nested_minors--) {
    papirts_gc_begin();
    end_as(MINOR);
  }
}

static const struct {
  const char *variable;
  void (*function)(void);
} hooks[] = {{"caml_minor_gc_begin_hook", begin},
             {"caml_minor_gc_end_hook", end_minor},
             {"caml_major_slice_begin_hook", begin},
             {"caml_major_slice_end_hook", end_slice}};

static bool is_present(void) {
  for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
    if (!dlsym(RTLD_DEFAULT, hooks[i].variable))
      return false;
  return true;
}

/* Where the runtime keeps each. */
static void (**places[sizeof hooks / sizeof *hooks])(void);

static void check_hooks(void) {
  for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
    if (places[i] && *places[i] != hooks[i].function) {
      papirts_split_is_wrong("the program replaced the collector's hooks, so later collections may "
                             "have been counted as mutator");
      return;
    }
}

static void start(unsigned options) {
  papirts_config config = {
      .size = sizeof config,
      .options = options,
      .host_name = "ocaml",
      .kind_names = (const char *const[]){"minor", "major-slice", NULL},
      .host_note =
          "The major collector is counted in slices. OCaml 4 calls no hook for the major work of "
          "Gc.major, Gc.full_major and Gc.compact, so that is counted as mutator. In OCaml 5 "
          "each domain's part counts as a collection."};
  papirts_init(NULL, NULL, &config);
  for (size_t i = 0; papirts_counting() && i < sizeof hooks / sizeof *hooks; i++) {
    places[i] = dlsym(RTLD_DEFAULT, hooks[i].variable);
    *places[i] = hooks[i].function;
  }
  (void)atexit(check_hooks);
}

const struct preloaded_host ocaml_host = {is_present, start};
