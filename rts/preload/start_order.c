/* The library is linked with -z initfirst, so that a restart under the simulator comes before every
 * constructor. Counting can start only when the libraries are ready, and so waits for the
 * executable's first call. */
#include "preload/start_order.h"

#include "base/environment.h"
#include "hosts/preloaded.h"
#include "protocol/own_work.h"
#include "session/restart.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

#define FIRST_CALL "__libc_start_main"

typedef int first_call(void *main_function, int argc, char **argv, void *initialize, void *finalize,
                       void *finalize_loader, void *stack_end);

static bool has_started;

static void start_once(char **argv) {
  if (!has_started)
    preload_start(argv);
  has_started = true;
}

static first_call *start_and_find_first_call(char **argv) {
  OWN_WORK_UNTIL_RETURN();
  first_call *real = NULL;
  *(void **)&real = dlsym(RTLD_NEXT, FIRST_CALL);
  start_once(argv);
  return real;
}

INTERPOSED first_call start_main __asm__(FIRST_CALL);
int start_main(void *main_function, int argc, char **argv, void *initialize, void *finalize,
               void *finalize_loader, void *stack_end) {
  return start_and_find_first_call(argv)(main_function, argc, argv, initialize, finalize,
                                         finalize_loader, stack_end);
}

/* A program with start-up code of its own, as Go's linker makes, does not. */
static bool executable_makes_first_call(void) {
  const struct link_map *executable = _r_debug.r_map;
  uintptr_t names = 0, size = 0;
  for (const ElfW(Dyn) *entry = executable->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB)
      names = entry->d_un.d_ptr;
    else if (entry->d_tag == DT_STRSZ)
      size = entry->d_un.d_val;
  }
  if (names < executable->l_addr) /* the loader leaves a read-only table as it is in the file */
    names += executable->l_addr;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers. */
  return names != 0 && memmem((void *)names, size, FIRST_CALL, sizeof FIRST_CALL);
}

/* glibc passes the arguments of main. If another library also asks to be first, it may be, and the
 * C library has then started too. */
__attribute__((constructor)) static void before_constructors(int argc, char **argv) {
  OWN_WORK_UNTIL_RETURN();
  int program_errno = errno;
  restart_undo(argc, argv);
  if (!libc_has_started())
    preload_restart();
  if (!executable_makes_first_call())
    start_once(argv);
  errno = program_errno;
}
