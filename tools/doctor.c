/* papirts doctor: tries each source and the GHC toolchain, and gives the remedy for what fails. */
#include "command.h"

#include "papi/diagnosis.h"
#include "papi/papi_support.h"
#include "papi/simulator.h"
#include "papi/source.h"
#include "paths.h"
#include "report/paragraph.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Set for the copy of this command that tries the simulator. */
#define PROBE_VARIABLE "PAPIRTS_DOCTOR_PROBE"

enum { FINDING_SIZE = 2048 };

enum verdict { WORKS, LIMITED, FAILS };

/* Gives the finding, and the verdict with it. */
#define FOUND(verdict, ...) (text_set(finding, FINDING_SIZE, __VA_ARGS__), verdict)

static bool opens(const struct source *source, const char *name, struct planned_event *event) {
  static const struct plan plan;
  TEXT_SET(event->name, "%s", name);
  return source->offer(&plan, event);
}

static enum verdict check_os(char *finding) {
  if (thread_cpu_time(0) == 0)
    return FOUND(FAILS, "this kernel has no CPU clock for threads; use Linux");
  return FOUND(WORKS, "CPU time, page faults and context switches");
}

static enum verdict check_hardware_events(const struct source *source, char *finding) {
  struct planned_event event;
  char missing[REASON_SIZE] = "";
  if (!diagnose()->hardware_works)
    return FOUND(LIMITED, "software events only: %s; %s", diagnose()->cause, diagnose()->remedy);
  for (const struct catalogue_event *known = catalogue_events; known->name; known++)
    if (known->needs_hardware && !opens(source, known->name, &event))
      TEXT_APPEND(missing, "%s%s", missing[0] ? ", " : "", known->name);
  if (source == &papi_source && !opens(source, "instructions", &event))
    return FOUND(LIMITED, "this version of PAPI does not know this CPU's events; papirts uses perf "
                          "instead, or install a newer PAPI");
  const char *domain = diagnose()->kernel_allowed
                           ? "user and kernel"
                           : "user only; kernel.perf_event_paranoid=1 would allow the kernel too";
  if (missing[0])
    return FOUND(LIMITED, "hardware events (%s), but not %s", domain, missing);
  return FOUND(WORKS, "all hardware events (%s)", domain);
}

static enum verdict check_perf(char *finding) {
  if (!diagnose()->perf_works)
    return FOUND(FAILS, "%s; %s", diagnose()->cause, diagnose()->remedy);
  return check_hardware_events(&perf_source, finding);
}

static enum verdict check_papi(char *finding) {
  if (papi_cpu_problem())
    return FOUND(FAILS, "%s", papi_cpu_problem());
  return check_hardware_events(&papi_source, finding);
}

/* Runs `start` in a child, and returns whether it succeeded, with the beginning of its output. */
static bool try_in_child(void (*start)(void), char *output) {
  FILE *captured = need(tmpfile());
  (void)fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    dup2(fileno(captured), STDOUT_FILENO);
    dup2(fileno(captured), STDERR_FILENO);
    start();
    perror("it cannot be started");
    _exit(EXIT_TROUBLE);
  }
  int status = -1;
  if (child > 0)
    waitpid(child, &status, 0);
  rewind(captured);
  output[fread(output, 1, FINDING_SIZE - 1, captured)] = '\0';
  (void)fclose(captured);
  return status == 0;
}

static void start_simulator(void) {
  struct sim_setup setup = {SIM_MODEL_L1, {{1024, 1, 64}, {2048, 1, 64}, {4096, 1, 64}}};
  setenv(PROBE_VARIABLE, "1", true);
  simulator_restart(&setup);
}

static enum verdict check_simulator(char *finding) {
  char output[FINDING_SIZE];
  if (simulator_problem())
    return FOUND(FAILS, "%s", simulator_problem());
  if (!try_in_child(start_simulator, output))
    return FOUND(FAILS, "the simulator does not run; build papirts again with this Valgrind. %s",
                 output);
  return FOUND(WORKS, "caches, the TLB and branches can be simulated");
}

static void start_ghc_check(void) {
  char *script = format_text("%s/ghc/check.sh", libexec_folder());
  execl(script, script, (char *)NULL);
  free(script);
}

static enum verdict check_ghc(char *finding) {
  return try_in_child(start_ghc_check, finding) ? WORKS : FAILS;
}

static const struct check {
  const char *name;
  enum verdict (*run)(char *finding);
} checks[] = {{"os", check_os},
              {"perf", check_perf},
              {"papi", check_papi},
              {"sim", check_simulator},
              {"ghc", check_ghc}};

static int run(int argc, char **argv) {
  static const char *const verdicts[] = {"works", "limited", "fails"};
  if (getenv(PROBE_VARIABLE))
    return simulator_running(&(struct sim_setup){0}) ? EXIT_FINE : EXIT_TROUBLE;
  command_next_option(&doctor_command, argc, argv);
  if (optind < argc)
    usage_error(&doctor_command, "%s: doctor takes no arguments", argv[optind]);

  const struct cpu *cpu = cpu_identify();
  printf("papirts " PAPIRTS_VERSION " on %s%s\n\n", cpu->name,
         cpu->core_type_count > 1 ? ", a hybrid CPU" : "");
  bool simulates = false;
  for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
    char finding[FINDING_SIZE];
    enum verdict verdict = check->run(finding);
    simulates = simulates || (check->run == check_simulator && verdict == WORKS);
    int column = printf("  %-6s%-9s", check->name, verdicts[verdict]);
    paragraph_print(stdout, column, column, finding);
  }
  printf("\nHere, cache misses and branch mispredictions are %s.\n", diagnose()->hardware_works
                                                                         ? "measured"
                                                                     : simulates ? "simulated"
                                                                                 : "unavailable");
  return EXIT_FINE;
}

const struct command doctor_command = {
    .name = "doctor",
    .usage = "",
    .summary = "Check each counter source and the GHC toolchain",
    .details = "It says why one fails, and what to do. It needs no privilege, and its exit status "
               "is 0 whatever it finds.",
    .run = run};
