/* Asks whether the simulator runs this process, and whether it could. */
#include "papi/simulator.h"

#include "base/environment.h"
#include "base/message.h"
#include "base/paths.h"

#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

#define VALGRIND_FILE "vgpreload_core-amd64-linux.so"

/* Present in programs built with a sanitizer. */
extern void sanitizer_runtime(void) __asm__("__sanitizer_print_stack_trace")
    __attribute__((weak, visibility("default")));

/* 0 if no simulator answers. */
static uint64_t protocol_version(struct sim_setup *setup) {
  return SIM_REQUEST(SIM_REQUEST_SETUP, setup, SIM_PROTOCOL_VERSION);
}

bool simulator_running(struct sim_setup *setup) {
  return protocol_version(setup) == SIM_PROTOCOL_VERSION;
}

static bool installed(const char *file, int mode) {
  char path[PATH_MAX];
  TEXT_SET(path, "%s/%s", libexec_folder(), file);
  return access(path, mode) == 0;
}

const char *simulator_problem(void) {
  static char problem[REASON_SIZE];
#ifndef __x86_64__
  return "the simulator runs on x86-64 only";
#elif !PAPIRTS_HAS_SIMULATOR
  return "papirts was built without its simulator; install valgrind and build papirts again";
#endif
  if (getauxval(AT_SECURE))
    return "a setuid program cannot be simulated; run a copy without that bit";
  if (sanitizer_runtime)
    return "a program built with a sanitizer cannot be simulated; build it without";
  if (protocol_version(&(struct sim_setup){0}) != 0)
    return "the simulator is from another version of papirts; link the program again";
  if (RUNNING_ON_VALGRIND)
    return "the program runs under another Valgrind tool; run it without";
  const char *temporary = environment_value("TMPDIR");
  temporary = temporary && temporary[0] ? temporary : "/tmp";
  if (access(temporary, W_OK | X_OK) != 0)
    TEXT_SET(problem, "Valgrind cannot write to %s; set TMPDIR to a folder that it can", temporary);
  else if (!installed(SIMULATOR_FILE, X_OK))
    TEXT_SET(problem,
             "the simulator is not in %s; install valgrind and papirts, or set PAPIRTS_LIBEXEC",
             libexec_folder());
  else if (!installed(VALGRIND_FILE, R_OK))
    TEXT_SET(problem, "the simulator needs Valgrind, which is missing; install valgrind");
  else
    return NULL;
  return problem;
}
