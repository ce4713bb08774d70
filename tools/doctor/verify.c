/* Judges the counts of the known loops, and prints them. What it prints is meant for a public bug
 * report, so it names no host, user or path. */
#include "doctor/verify.h"

#include "built.h"
#include "command.h"
#include "doctor/expectations.h"
#include "doctor/loop_counts.h"
#include "papi/diagnosis.h"
#include "papi/papi_support.h"
#include "papi/simulator.h"
#include "papi/source.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* A cycle has this many issue slots. */
enum { FEWEST_SLOTS = 4, MOST_SLOTS = 12 };

enum outcome { RIGHT, WRONG, ABSENT, NOT_RUN, OUTCOME_COUNT };

/* One source on one type of core. */
struct subject {
  const struct source *source;
  const struct core_type *core;
  int cpu; /* one of that type, or -1 for any */
};

/* The way that a source chose on this type of core, which a planned event gives by name only. */
static const struct way *chosen_way(const struct subject *subject,
                                    const struct planned_event *event) {
  char label[96];
  TEXT_SET(label, "; on %s, ", subject->core->pmu_name);
  const char *labelled = strstr(event->native, label);
  const char *native = labelled ? labelled + strlen(label) : event->native;
  size_t length = strcspn(native, " ;");
  for (const struct way *way = NULL;
       (way = catalogue_next_way(catalogue_find(event->name), ~(1U << WAY_SIM),
                                 subject->core->family, way));)
    if (strlen(way->parts[0].name) == length && starts_with(native, way->parts[0].name))
      return way;
  return NULL;
}

/* NULL if the source has no counter for the event. `native` gets names and codes. */
static const struct way *find_way(const struct subject *subject, const char *name, char *native) {
  static const struct plan plan;
  struct planned_event event = {0};
  TEXT_SET(event.name, "%s", name);
  const struct way *way = NULL;
  if (subject->source->is_simulated)
    way = catalogue_only_way(name, WAY_SIM);
  else if (subject->source->offer(&plan, &event))
    way = chosen_way(subject, &event);
  if (way && way->kind == WAY_PRESET)
    text_set(native, REASON_SIZE, "%s%s%s", event.native, event.caveat[0] ? ", " : "",
             event.caveat);
  for (size_t i = 0; way && way->kind != WAY_PRESET && i < way_part_count(way); i++) {
    const char *sign = way->traits & DIFFERENCE ? " - " : " + ";
    text_append(native, REASON_SIZE, "%s%s", i ? sign : "", way->parts[i].name);
    if (way->kind != WAY_SIM)
      text_append(native, REASON_SIZE, " (%s%#" PRIx64 ")",
                  way->kind == WAY_NATIVE ? "" : "generic ", way->parts[i].code);
  }
  return way;
}

static struct expectation expect_of(const struct way *way, struct expectation row) {
  if (way->traits & LOADS_ONLY && row.loop == LOOP_STORES) {
    row.least = 0;
    row.most = 0.05;
  } else if (way->kind == WAY_SIM && strcmp(row.event, "stalls-frontend") == 0) {
    row.least = 0; /* the simulator gives all that a misprediction costs to stalls-branch */
  } else if (way->traits & COUNTS_SLOTS) {
    row.least *= FEWEST_SLOTS;
    row.most *= MOST_SLOTS;
  }
  return row;
}

/* Prints one line of expected against counted, and says whether they agree. */
static bool check_row(struct expectation row, const struct loop_counts *counts) {
  bool per_cycle = is_stall(row.event);
  double divisor = per_cycle ? (double)counts->cycles[row.loop] : LOOP_STEPS;
  double rate = divisor > 0 ? (double)counts->event[row.loop] / divisor : 0;
  bool agrees = rate >= row.least && rate <= row.most;
  printf("    %-14s expected %5.2f to %6.2f, counted %7.3f a %-5s  %s\n", loop_names[row.loop],
         row.least, row.most, rate, per_cycle ? "cycle" : "step", agrees ? "ok" : "WRONG");
  return agrees;
}

static bool all_zero(const uint64_t *counts) {
  static const uint64_t zeros[LOOP_COUNT];
  return memcmp(counts, zeros, sizeof zeros) == 0;
}

static enum outcome check_event(const struct subject *subject, const char *name) {
  char native[REASON_SIZE] = "";
  const struct way *way = find_way(subject, name, native);
  printf("  %s: %s\n", name, way ? native : "no counter");
  (void)fflush(stdout);
  struct loop_counts counts;
  if (!way)
    return ABSENT;
  if (!count_loops(subject->source->name, name, subject->cpu, &counts)) {
    puts("    not checked: the loops did not run");
    return NOT_RUN;
  }
  if (all_zero(counts.event) && way->kind == WAY_NATIVE &&
      core_lacks_event(subject->core, way->parts[0].name)) {
    puts("    no counter: the kernel does not list it for this CPU, and it stays at 0");
    return ABSENT;
  }
  if (is_stall(name) && all_zero(counts.cycles)) {
    puts("    not checked: cycles were not counted beside it");
    return NOT_RUN;
  }
  enum outcome outcome = NOT_RUN;
  for (const struct expectation *row = expectations; row->event; row++)
    if (strcmp(row->event, name) == 0)
      outcome = check_row(expect_of(way, *row), &counts) && outcome != WRONG ? RIGHT : WRONG;
  return outcome;
}

/* Some events are the simulator's alone, and for some no loop is known. */
static bool can_be_checked(const struct source *source, const struct catalogue_event *event) {
  if (!source->is_simulated && !catalogue_next_way(event, ~(1U << WAY_SIM), ~0U, NULL))
    return false;
  for (const struct expectation *row = expectations; row->event; row++)
    if (strcmp(row->event, event->name) == 0)
      return true;
  return false;
}

static bool is_wanted(const char *name, char *const *events) {
  bool wanted = !*events;
  for (; *events; events++)
    wanted = wanted || strcmp(*events, name) == 0;
  return wanted;
}

/* The first CPU of this type that we may run on, or -1. */
static int usable_cpu(const struct core_type *core) {
  char list[1024];
  cpu_set_t allowed;
  if (!core_cpu_list(core, list, sizeof list) || sched_getaffinity(0, sizeof allowed, &allowed))
    return -1;
  char *rest = list;
  do {
    size_t first = strtoul(rest, &rest, 10);
    size_t last = *rest == '-' ? strtoul(rest + 1, &rest, 10) : first;
    for (size_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
      if (CPU_ISSET(cpu, &allowed))
        return (int)cpu;
  } while (*rest++ == ',');
  return -1;
}

struct totals {
  unsigned outcomes[OUTCOME_COUNT];
  char wrong[2 * REASON_SIZE];
};

static void check_source(const struct source *source, char *const *events, struct totals *totals) {
  const struct cpu *cpu = cpu_identify();
  bool hybrid = cpu->core_type_count > 1 && !source->is_simulated;
  /* PAPI counts on the first type of core only. */
  for (size_t core = 0; core < (source == &perf_source ? cpu->core_type_count : 1); core++) {
    const struct core_type *type = &cpu->core_types[core];
    struct subject subject = {source, type, hybrid ? usable_cpu(type) : -1};
    char title[128];
    TEXT_SET(title, "%s%s%s", source->name, hybrid ? " on " : "", hybrid ? type->pmu_name : "");
    printf("\n%s\n", title);
    if (hybrid && subject.cpu < 0) {
      puts("  not checked: this process may not run on such a core");
      totals->outcomes[NOT_RUN]++;
      continue;
    }
    for (const struct catalogue_event *event = catalogue_events; event->name; event++) {
      if (!can_be_checked(source, event) || !is_wanted(event->name, events))
        continue;
      enum outcome outcome = check_event(&subject, event->name);
      if (outcome == WRONG)
        TEXT_APPEND(totals->wrong, "\n  %s through %s", event->name, title);
      totals->outcomes[outcome]++;
    }
  }
}

static void print_machine(void) {
  const struct cpu *cpu = cpu_identify();
  struct utsname system = {0};
  uname(&system);
  printf("papirts " PAPIRTS_VERSION "\nCPU     %s%s%s\nkernel  %s on %s\nPAPI    %s\n", cpu->name,
         cpu->model[0] ? "; " : "", cpu->model, system.release, system.machine, papi_version());
}

/* Why a source cannot count at all, or NULL. Those of PAPI and the simulator may name a path. */
static const char *obstacle(const struct source *source) {
  if (source->is_simulated)
    return simulator_problem() ? "the simulator does not run; papirts doctor says why" : NULL;
  if (!diagnose()->hardware_works)
    return diagnose()->cause;
  if (source == &papi_source && papi_cpu_problem())
    return "PAPI cannot count here; papirts doctor says why";
  return NULL;
}

static int conclude(const struct totals *totals, bool simulated) {
  const unsigned *outcomes = totals->outcomes;
  printf("\n%u right, %u wrong, %u with no counter, %u not checked.\n", outcomes[RIGHT],
         outcomes[WRONG], outcomes[ABSENT], outcomes[NOT_RUN]);
  if (outcomes[WRONG] > 0) {
    printf("FAILED. Do not trust these, and please put all of this output in a bug report:%s\n",
           totals->wrong);
    return EXIT_GATE_FAILED;
  }
  if (outcomes[RIGHT] > 0 && outcomes[NOT_RUN] == 0) {
    puts(simulated ? "PASSED for the simulator. This says nothing of hardware counters."
                   : "PASSED.");
    return EXIT_FINE;
  }
  printf("NOT VERIFIED: %s.\n",
         outcomes[NOT_RUN] ? "some checks did not run" : "nothing was counted");
  if (!simulated && !diagnose()->hardware_works)
    printf("To count on hardware, %s.\nTo check the simulator, add --source=sim.\n",
           diagnose()->remedy);
  return EXIT_TROUBLE;
}

int verify(const char *source_name, char *const *events) {
  static const struct source *const checked[] = {&papi_source, &perf_source, &sim_source};
  struct totals totals = {0};
  print_machine();
  if (!loops_exist) {
    puts("\nNOT VERIFIED: the known loops are written for x86-64 and arm64 only.");
    return EXIT_TROUBLE;
  }
  for (size_t i = 0; i < COUNT_OF(checked); i++) {
    const struct source *source = checked[i];
    if (source_name ? strcmp(source_name, source->name) != 0 : source->is_simulated)
      continue;
    if (obstacle(source))
      printf("\n%s\n  unavailable: %s\n", source->name, obstacle(source));
    else
      check_source(source, events, &totals);
  }
  return conclude(&totals, source_name && strcmp(source_name, sim_source.name) == 0);
}
