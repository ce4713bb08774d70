/* Reads nofib's sections and GHC's one-line statistics. Other lines are the build's noise. */
#include "results/nofib_log.h"

#include "message.h"

#include <stdlib.h>
#include <string.h>

#define CACHEGRIND "simulated by Cachegrind"
#define CPU_TIME "measured, ns, user+kernel"

/* A field is "NUMBER LABEL", and the fields of a line are separated by commas. */
static const struct field {
  const char *label, *metric, *basis;
  double scale;
  bool repeatable;
} fields[] = {
    {" bytes GC work", "gc:bytes-copied", "", 1, false},
    {" bytes", "total:bytes-allocated", "", 1, true},
    {" GCs", "gc:collections", "", 1, false},
    {"M in use", "total:bytes-in-use", "", 1 << 20, false},
    {" MUT", "mutator:cpu-time-ns", CPU_TIME, 1e9, false},
    {" GC(0)", "gc.0:cpu-time-ns", CPU_TIME, 1e9, false},
    {" GC(1)", "gc.1:cpu-time-ns", CPU_TIME, 1e9, false},
    {" GC ", "gc:cpu-time-ns", CPU_TIME, 1e9, false},
    {" instructions", "total:instructions", CACHEGRIND, 1, true},
    {" memory reads", "total:memory-reads", CACHEGRIND, 1, true},
    {" memory writes", "total:memory-writes", CACHEGRIND, 1, true},
    {" L2 cache misses", "total:l2-misses", CACHEGRIND, 1, true},
};

struct section {
  const char *program; /* NULL outside a run */
  int line;
  bool has_outcome;
};

static bool read_statistics(struct results *results, const char *program, char *line) {
  bool has_allocation = false, slowed = starts_with(line, "<<ghc-instrs:");
  char *rest = strchr(line, ' ');
  for (char *part = NULL; (part = strsep(&rest, ","));) {
    part += strspn(part, " ");
    size_t digits = strspn(part, "0123456789.");
    const struct field *field = fields;
    while (field < fields + COUNT_OF(fields) && !starts_with(part + digits, field->label))
      field++;
    if (digits == 0 || digits > 24 || field == fields + COUNT_OF(fields) ||
        (slowed && field->scale == 1e9))
      continue;
    has_allocation = has_allocation || field == &fields[1];
    results_add(results, program, field->metric,
                (struct observation){strtod(part, NULL) * field->scale, field->basis,
                                     field->repeatable, NULL});
  }
  return has_allocation;
}

static void end_section(struct results *results, const struct section *section) {
  char reason[64];
  TEXT_SET(reason, "the run at line %d has no statistics", section->line);
  if (section->program && !section->has_outcome)
    results_add_failure(results, section->program, reason);
}

static const char *program_run_in(char *heading) {
  char *colon = strstr(heading, ": time to run ");
  if (!colon)
    return NULL;
  *colon = '\0';
  return heading;
}

bool nofib_log_read(struct results *results, char *text, char *error) {
  struct section section = {0};
  bool has_run = false;
  int number = 0;
  for (char *line = NULL; (line = strsep(&text, "\n"));) {
    number++;
    line[strcspn(line, "\r")] = '\0';
    line += strspn(line, " \t");
    char *statistics = strstr(line, "<<ghc");
    if (starts_with(line, "==nofib== ")) {
      end_section(results, &section);
      section = (struct section){program_run_in(line + strlen("==nofib== ")), number, false};
      has_run = has_run || section.program;
    } else if (statistics && (!strstr(statistics, " :ghc") || !strstr(statistics, ">>"))) {
      return FAIL(error, "%d: these statistics are cut short", number);
    } else if (statistics && section.program) {
      if (!read_statistics(results, section.program, statistics))
        return FAIL(error, "%d: these statistics have no allocation figure", number);
      section.has_outcome = true;
    } else if (section.program && (strstr(line, "not matched by reality") ||
                                   starts_with(line, "**** expected exit status"))) {
      results_add_failure(results, section.program, line);
      section.has_outcome = true;
    }
  }
  if (!has_run)
    return FAIL(error, "1: this is neither a papirts report nor a nofib log with a run in it");
  return !section.program || section.has_outcome ||
         FAIL(error, "%d: the log ends before this run has a result", section.line);
}
