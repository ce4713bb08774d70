/* papirts doctor: tries each source and each way of using papirts, and gives the remedy for what
 * fails. */
#include "command.h"

#include "base/paragraph.h"
#include "built.h"
#include "doctor/loop_counts.h"
#include "doctor/probe.h"
#include "doctor/trials.h"
#include "doctor/verify.h"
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

static struct finding check_os(void) {
  if (thread_cpu_time(0) == 0)
    return found(FAILS, "this kernel has no CPU clock for threads; use Linux");
  return found(WORKS, "CPU time, page faults and context switches");
}

/* What some source was seen to count. */
static bool measures_cache_misses, measures_branch_misses;

static void note_measured(const char *name) {
  if (strcmp(name, "branch-misses") == 0)
    measures_branch_misses = true;
  else if (!strcmp(name, "l1d-misses") || !strcmp(name, "l2-misses") || !strcmp(name, "llc-misses"))
    measures_cache_misses = true;
}

/* No CPU counts it, so this one is not worse for lacking it. */
static bool is_only_simulated(const struct catalogue_event *event) {
  return !catalogue_next_way(event, ~(1U << WAY_SIM), ~0U, NULL);
}

static struct finding check_hardware_events(const struct source *source) {
  struct planned_event event;
  char missing[REASON_SIZE] = "", silent[REASON_SIZE] = "";
  bool counts_some = false;
  if (!diagnose()->hardware_works)
    return found(LIMITED, "software events only: %s; %s", diagnose()->cause, diagnose()->remedy);
  for (const struct catalogue_event *known = catalogue_events; known->name; known++) {
    if (!known->needs_hardware || is_only_simulated(known))
      continue;
    if (!opens(source, known->name, &event)) {
      list_add(missing, known->name);
    } else if (counts_nothing(source->name, known->name)) {
      list_add(silent, known->name);
    } else {
      counts_some = true;
      note_measured(known->name);
    }
  }
  if (source == &papi_source && !opens(source, "instructions", &event))
    return found(LIMITED, "this version of PAPI does not know this CPU's events; papirts uses perf "
                          "instead, or install a newer PAPI");
  if (!counts_some)
    return found(LIMITED, "software events only: hardware events open, but count nothing; use a "
                          "physical machine, or a VM whose virtual PMU works");
  const char *domain = diagnose()->kernel_allowed
                           ? "user and kernel"
                           : "user only; kernel.perf_event_paranoid=1 would allow the kernel too";
  if (!missing[0] && !silent[0])
    return found(WORKS, "all hardware events (%s)", domain);
  struct finding finding = found(LIMITED, "hardware events (%s)", domain);
  if (missing[0])
    TEXT_APPEND(finding.text, ", but not %s", missing);
  if (silent[0])
    TEXT_APPEND(finding.text, "; these open, but count nothing: %s", silent);
  return finding;
}

static struct finding check_perf(void) {
  if (!diagnose()->perf_works)
    return found(FAILS, "%s; %s", diagnose()->cause, diagnose()->remedy);
  return check_hardware_events(&perf_source);
}

static struct finding check_papi(void) {
  if (papi_cpu_problem())
    return found(PAPIRTS_WITH_PAPI ? FAILS : NOT_BUILT, "%s", papi_cpu_problem());
  return check_hardware_events(&papi_source);
}

static const struct check {
  const char *name;
  struct finding (*run)(void);
} checks[] = {{"os", check_os},         {"perf", check_perf},       {"papi", check_papi},
              {"sim", check_simulator}, {"sample", check_sampling}, {"run", check_run},
              {"ghc", check_ghc}};

static void print_finding(const char *name, struct finding finding) {
  static const char *const verdicts[] = {
      [WORKS] = "works", [LIMITED] = "limited", [FAILS] = "fails", [NOT_BUILT] = "not built"};
  int column = printf("  %-8s%-7s  ", name, verdicts[finding.verdict]);
  paragraph_print(stdout, column, column, finding.text);
}

/* The last line. Where any hardware event opens, a run is simulated only on request. */
static void conclude(bool simulates) {
  const char *caches = "cache misses", *branches = "branch mispredictions";
  const char *remedy = simulates ? "; --papi-source=sim simulates them" : "";
  if (measures_cache_misses && measures_branch_misses)
    printf("\nHere, %s and %s are measured.\n", caches, branches);
  else if (measures_cache_misses || measures_branch_misses)
    printf("\nHere, %s are measured, but not %s%s.\n", measures_cache_misses ? caches : branches,
           measures_cache_misses ? branches : caches, remedy);
  else if (simulates && !diagnose()->hardware_works)
    printf("\nHere, %s, %s and cycles are simulated.\n", caches, branches);
  else
    printf("\nHere, %s and %s are unavailable%s.\n", caches, branches, remedy);
}

enum { OPTION_VERIFY, OPTION_SOURCE };

static const struct command_option options[] = {
    [OPTION_VERIFY] =
        {"verify", NULL,
         "Hold each hardware event, or those named, against loops whose counts are known. The exit "
         "status is 0 if they agree, 1 if one is wrong, and 2 if the check could not be made.",
         NULL},
    [OPTION_SOURCE] = {"source", "SOURCE",
                       "Verify only this source: papi, perf or sim. The default is papi and perf.",
                       "papi perf sim"},
    {NULL, NULL, NULL, NULL}};

static int run_verify(const char *source, char *const *events) {
  if (source && strcmp(source, "papi") != 0 && strcmp(source, "perf") != 0 &&
      strcmp(source, "sim") != 0)
    usage_error(&doctor_command, "--source=%s: give papi, perf or sim", source);
  for (char *const *name = events; *name; name++) {
    const struct catalogue_event *known = catalogue_find(*name);
    if (!known || !known->needs_hardware || catalogue_nearest(*name))
      usage_error(&doctor_command,
                  "%s: --verify takes papirts's own hardware events, such as l1d-misses", *name);
  }
  return verify(source, events);
}

static int run(int argc, char **argv) {
  act_as_probe_if_asked();
  count_loops_if_asked();
  bool verifies = false;
  const char *source = NULL;
  for (int option; (option = command_next_option(&doctor_command, argc, argv)) >= 0;)
    if (option == OPTION_VERIFY)
      verifies = true;
    else
      source = optarg;
  if (verifies)
    return run_verify(source, argv + optind);
  if (source)
    usage_error(&doctor_command, "--source needs --verify");
  if (optind < argc)
    usage_error(&doctor_command, "%s: doctor takes no arguments without --verify", argv[optind]);

  const struct cpu *cpu = cpu_identify();
  printf("papirts " PAPIRTS_VERSION " on %s%s\n\n", cpu->name,
         cpu->core_type_count > 1 ? ", a hybrid CPU" : "");
  bool simulates = false;
  for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
    struct finding finding = check->run();
    print_finding(check->name, finding);
    if (check->run == check_simulator)
      simulates = finding.verdict == WORKS;
  }
  if (PAPIRTS_HOSTS_LEFT_OUT[0])
    print_finding("hosts", found(NOT_BUILT, "%s", PAPIRTS_HOSTS_LEFT_OUT));
  conclude(simulates);
  return EXIT_FINE;
}

const struct command doctor_command = {
    .name = "doctor",
    .usage = "[--verify [--source=SOURCE] [EVENT]...]",
    .summary = "Check what works here: counters, sampling, papirts run and GHC",
    .details = "It tries each, and says why one fails, and what to do. It needs no privilege. "
               "Without --verify, its exit status is 0 whatever it finds.",
    .options = options,
    .run = run};
