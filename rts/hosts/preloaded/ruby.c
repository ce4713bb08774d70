/* The host for CRuby with a shared libruby, on its internal GC events. Every step of the collector
 * lies between ENTER and EXIT, lazy ones too; a step that has START in it is a collection. */
#include "hosts/preloaded/host.h"

#include <dlfcn.h>

typedef uintptr_t value;
typedef void event_hook(uint32_t event, value data, value self, value method, value class);

enum { GC_START = 0x400000, GC_ENTER = 0x2000000, GC_EXIT = 0x4000000 };

static value (*latest_gc_info)(value key);
static value major_by, nothing; /* a symbol, and nil, whose bits differ between versions */
static bool collecting;

static void on_event(uint32_t event, value data, value self, value method, value class) {
  (void)data, (void)self, (void)method, (void)class;
  if (event == GC_ENTER) {
    papirts_worker_begin();
  } else if (event == GC_START && !collecting) {
    collecting = true;
    papirts_worker_end();
    papirts_gc_begin();
  } else if (event == GC_EXIT && collecting) {
    collecting = false;
    papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info),
                                      .kind = latest_gc_info(major_by) != nothing});
  } else if (event == GC_EXIT) {
    papirts_worker_end();
  }
}

#define FIND(variable, name) (*(void **)&(variable) = dlsym(RTLD_DEFAULT, name))

static void attach(void) {
  void (*add_event_hook)(event_hook *, uint32_t, value) = NULL;
  value (*intern)(const char *) = NULL, (*to_symbol)(value) = NULL, (*new_array)(void) = NULL,
                             (*pop)(value) = NULL;
  if (!FIND(add_event_hook, "rb_add_event_hook") || !FIND(latest_gc_info, "rb_gc_latest_gc_info") ||
      !FIND(intern, "rb_intern") || !FIND(to_symbol, "rb_id2sym") ||
      !FIND(new_array, "rb_ary_new") || !FIND(pop, "rb_ary_pop"))
    return;
  nothing = pop(new_array());
  major_by = to_symbol(intern("major_by"));
  latest_gc_info(major_by); /* its first call allocates, which it must not do in a collection */
  add_event_hook(on_event, GC_START | GC_ENTER | GC_EXIT, nothing);
}

static bool is_wanted;

/* The ruby command calls this once the VM is ready, and before any of the program is loaded. */
INTERPOSED void *ruby_options(int argc, char **argv);
void *ruby_options(int argc, char **argv) {
  void *(*real)(int, char **) = NULL;
  *(void **)&real = dlsym(RTLD_NEXT, "ruby_options");
  if (is_wanted)
    attach();
  is_wanted = false;
  return real(argc, argv);
}

/* In a ruby that holds its own runtime, the call above could not be seen. */
static bool is_present(void) {
  return dlsym(RTLD_NEXT, "ruby_options") && dlsym(RTLD_NEXT, "rb_add_event_hook");
}

static void start(unsigned options) {
  papirts_config config = {
      .size = sizeof config,
      .options = options,
      .host_name = "cruby",
      .host_version = dlsym(RTLD_DEFAULT, "ruby_version"),
      .kind_names = (const char *const[]){"minor", "major", NULL},
      .host_note = "Steps of lazy sweeping and incremental marking are charged to the collection "
                   "that began them. Write barriers, finalizers, and collections in Ractors other "
                   "than the main one are counted as mutator."};
  papirts_init(NULL, NULL, &config);
  is_wanted = papirts_counting();
}

const struct preloaded_host ruby_host = {is_present, start};
