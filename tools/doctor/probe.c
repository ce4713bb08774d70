/* The jobs of a probe. */
#include "doctor/probe.h"

#include "command.h"
#include "doctor/workload.h"
#include "papi/simulator.h"
#include "papirts.h"
#include "protocol/handover.h"
#include "session/restart.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The restart brings the probe here a second time. If the simulator then does not answer,
 * simulator_problem says so, and there is no third. */
static bool gets_under_simulator(void) {
  if (simulator_running(&(struct sim_setup){0}))
    return true;
  if (simulator_problem()) {
    puts(simulator_problem());
    return false;
  }
  restart_under_simulator(&(struct sim_setup){
      SIM_MODEL_L1, {{1024, 1, 64}, {2048, 1, 64}, {4096, 1, 64}}, SIM_GENERIC_MACHINE});
  perror("it cannot be started");
  return false;
}

static bool is_preloaded(void) {
  handover_function *hand_over = NULL;
  *(void **)&hand_over = dlsym(RTLD_DEFAULT, HANDOVER_FUNCTION); /* ISO C has no cast for this */
  if (hand_over && hand_over())
    return true;
  puts("papirts cannot get into a program; that takes LD_PRELOAD, and the /proc of this PID "
       "namespace");
  return false;
}

/* Many sampling periods' worth, of both CPU time and instructions, on the fastest CPU. */
static bool work_as_linked_program(void) {
  papirts_config config = {.size = sizeof config,
                           .options = PAPIRTS_MAY_RESTART | PAPIRTS_MAY_RERUN_CONSTRUCTORS};
  if (papirts_init(NULL, NULL, &config) != PAPIRTS_OK)
    return false;
  for (volatile int step = 0; step < 20000000; step++)
    continue;
  return true;
}

void act_as_probe_if_asked(void) {
  const char *job = getenv(PROBE_VARIABLE);
  if (!job)
    return;
  bool went_well = false;
  if (strcmp(job, PROBE_SIMULATOR) == 0)
    went_well = gets_under_simulator();
  else if (strcmp(job, PROBE_PRELOAD) == 0)
    went_well = is_preloaded();
  else if (strcmp(job, PROBE_EVENTS) == 0)
    went_well = papirts_init(NULL, NULL, NULL) == PAPIRTS_OK && cause_every_event();
  else
    went_well = work_as_linked_program();
  exit(went_well ? EXIT_FINE : EXIT_TROUBLE);
}
