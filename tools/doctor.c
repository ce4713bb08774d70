/* papirts doctor: tries each source and each way of using papirts, and gives the remedy for what
 * fails. */
#include "command.h"

#include "base/paragraph.h"
#include "doctor/trials.h"
#include "papi/diagnosis.h"
#include "papi/papi_support.h"
#include "papi/source.h"

#include <getopt.h>
#include <string.h>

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

/* What some source was seen to count. */
static bool measures_cache_misses, measures_branch_misses;

static void note_measured(const char *name) {
  if (strcmp(name, "branch-misses") == 0)
    measures_branch_misses = true;
  else if (!strcmp(name, "l1d-misses") || !strcmp(name, "l2-misses") || !strcmp(name, "llc-misses"))
    measures_cache_misses = true;
}

static enum verdict check_hardware_events(const struct source *source, char *finding) {
  struct planned_event event;
  char missing[REASON_SIZE] = "", silent[REASON_SIZE] = "";
  bool counts_some = false;
  if (!diagnose()->hardware_works)
    return FOUND(LIMITED, "software events only: %s; %s", diagnose()->cause, diagnose()->remedy);
  for (const struct catalogue_event *known = catalogue_events; known->name; known++) {
    if (!known->needs_hardware)
      continue;
    if (!opens(source, known->name, &event)) {
      TEXT_APPEND(missing, "%s%s", missing[0] ? ", " : "", known->name);
    } else if (counts_nothing(source->name, known->name)) {
      TEXT_APPEND(silent, "%s%s", silent[0] ? ", " : "", known->name);
    } else {
      counts_some = true;
      note_measured(known->name);
    }
  }
  if (source == &papi_source && !opens(source, "instructions", &event))
    return FOUND(LIMITED, "this version of PAPI does not know this CPU's events; papirts uses perf "
                          "instead, or install a newer PAPI");
  if (!counts_some)
    return FOUND(LIMITED, "software events only: hardware events open, but count nothing; use a "
                          "physical machine, or a VM whose virtual PMU works");
  const char *domain = diagnose()->kernel_allowed
                           ? "user and kernel"
                           : "user only; kernel.perf_event_paranoid=1 would allow the kernel too";
  if (!missing[0] && !silent[0])
    return FOUND(WORKS, "all hardware events (%s)", domain);
  return FOUND(LIMITED, "hardware events (%s)%s%s%s%s", domain, missing[0] ? ", but not " : "",
               missing, silent[0] ? "; these open, but count nothing: " : "", silent);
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

static const struct check {
  const char *name;
  enum verdict (*run)(char *finding);
} checks[] = {{"os", check_os},         {"perf", check_perf},       {"papi", check_papi},
              {"sim", check_simulator}, {"sample", check_sampling}, {"run", check_run},
              {"ghc", check_ghc}};

/* Where any hardware event opens, a run is simulated only on request. */
static void conclude(bool simulates) {
  const char *caches = "cache misses", *branches = "branch mispredictions";
  const char *remedy = simulates ? "; --papi-source=sim simulates them" : "";
  if (measures_cache_misses && measures_branch_misses)
    printf("\nHere, %s and %s are measured.\n", caches, branches);
  else if (measures_cache_misses || measures_branch_misses)
    printf("\nHere, %s are measured, but not %s%s.\n", measures_cache_misses ? caches : branches,
           measures_cache_misses ? branches : caches, remedy);
  else if (simulates && !diagnose()->hardware_works)
    printf("\nHere, %s and %s are simulated.\n", caches, branches);
  else
    printf("\nHere, %s and %s are unavailable%s.\n", caches, branches, remedy);
}

static int run(int argc, char **argv) {
  static const char *const verdicts[] = {"works", "limited", "fails"};
  act_as_probe_if_asked();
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
    int column = printf("  %-8s%-9s", check->name, verdicts[verdict]);
    paragraph_print(stdout, column, column, finding);
  }
  conclude(simulates);
  return EXIT_FINE;
}

const struct command doctor_command = {
    .name = "doctor",
    .usage = "",
    .summary = "Check what works here: counters, sampling, papirts run and GHC",
    .details = "It tries each, and says why one fails, and what to do. It needs no privilege, and "
               "its exit status "
               "is 0 whatever it finds.",
    .run = run};
