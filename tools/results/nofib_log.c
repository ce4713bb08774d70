/* Reads nofib's sections and GHC's one-line statistics. Other lines are the build's noise. */
#include "results/nofib_log.h"

#include "command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HEADING "==nofib== "
#define NANOSECONDS 1e9
#define CACHEGRIND "simulated by Cachegrind"
#define CPU_TIME "measured, ns, user+kernel"

/* A field is "NUMBER LABEL", and the fields of a line are separated by commas. The first row
 * whose label it holds applies; one without a metric is passed over. */
static const struct field {
  const char *label, *metric;
  const char *basis; /* NULL for that of the run: measured, or under Cachegrind */
  double scale;
  bool repeatable;
} fields[] = {
    {" avg/max bytes residency", NULL, NULL, 1, false},
    {" bytes GC work", "gc:bytes-copied", NULL, 1, false},
    {" bytes", "total:bytes-allocated", NULL, 1, true},
    {" GCs", "gc:collections", NULL, 1, false},
    {"M in use", "total:bytes-in-use", NULL, 1 << 20, false},
    {" MUT", "mutator:cpu-time-ns", CPU_TIME, NANOSECONDS, false},
    {" GC(0)", "gc.0:cpu-time-ns", CPU_TIME, NANOSECONDS, false},
    {" GC(1)", "gc.1:cpu-time-ns", CPU_TIME, NANOSECONDS, false},
    {" GC ", "gc:cpu-time-ns", CPU_TIME, NANOSECONDS, false},
    {" instructions", "total:instructions", CACHEGRIND, 1, true},
    {" memory reads", "total:memory-reads", CACHEGRIND, 1, true},
    {" memory writes", "total:memory-writes", CACHEGRIND, 1, true},
    {" L2 cache misses", "total:l2-misses", CACHEGRIND, 1, true},
};

/* From one heading to the next. */
struct section {
  const char *program; /* NULL before the first heading */
  int line;
  bool is_run, failed;
  bool is_echo;               /* the heading was seen in the command that prints it */
  unsigned labels;            /* a bit for each row of the fields in its first statistics */
  size_t announced, finished; /* runs in the command that make echoed, and lines of statistics */
};

struct reading {
  struct results *results;
  struct section section;
  json_t *unrun; /* the programs that were being built, each with the line where that began */
  int line;
  bool has_run;
  char *error;
};

static char *next_field(char **rest) {
  char *field = *rest, *end = field ? strstr(field, ", ") : NULL;
  *rest = end ? end + 1 : NULL;
  if (end)
    *end = '\0';
  return field;
}

static bool read_statistics(struct reading *reading, char *text) {
  bool has_allocation = false, slowed = starts_with(text, "<<ghc-instrs:");
  char *rest = strchr(text, ':') + 1;
  unsigned labels = 0;
  for (char *part = NULL; (part = next_field(&rest));) {
    const struct field *field = fields;
    while (field < fields + COUNT_OF(fields) && !strstr(part, field->label))
      field++;
    if (field == fields + COUNT_OF(fields) || !field->metric)
      continue;
    labels |= 1U << (field - fields);
    part += strspn(part, " \t");
    if (starts_with(part, "M in use")) /* nofib's own script loses this figure */
      continue;
    size_t digits = strspn(part, "0123456789.,"), whole_digits = strcspn(part, ". ");
    char *end = NULL;
    bool is_time = field->scale == NANOSECONDS;
    struct observation observation = {.value = round(strtod(part, &end) * field->scale),
                                      .basis = field->basis ? field->basis
                                               : slowed     ? CACHEGRIND
                                                            : "measured",
                                      .repeatable = field->repeatable};
    if (end != part + digits || !starts_with(end, field->label) || digits > 24 ||
        (!is_time && whole_digits < digits))
      return FAIL(reading->error, "%d: \"%.40s\" is not a figure as GHC writes it", reading->line,
                  part);
    if (is_time && slowed)
      continue;
    if (field->scale > 1)
      observation.resolution =
          field->scale / pow(10, fmax(0, (double)digits - (double)whole_digits - 1));
    has_allocation = has_allocation || strcmp(field->label, " bytes") == 0;
    results_add(reading->results, reading->section.program, field->metric, observation);
  }
  if (reading->section.finished++ > 0 && labels != reading->section.labels)
    return FAIL(reading->error, "%d: these statistics have other fields than the run before",
                reading->line);
  reading->section.labels = labels;
  return has_allocation ||
         FAIL(reading->error, "%d: these statistics have no allocation figure", reading->line);
}

static bool lacks_runs(const struct section *section) {
  return section->is_run && !section->failed &&
         (section->finished == 0 || section->finished < section->announced);
}

static void end_section(struct reading *reading) {
  char reason[64];
  TEXT_SET(reason, "a run after line %d has no statistics", reading->section.line);
  if (lacks_runs(&reading->section))
    results_add_failure(reading->results, reading->section.program, reason);
}

/* A shell's trace shows a heading twice: in the command that echoes it, and then itself. */
static void begin_section(struct reading *reading, char *heading, bool is_echo) {
  struct section *section = &reading->section;
  char *colon = strstr(heading, ": ");
  bool is_run = colon && starts_with(colon, ": time to run ");
  if (colon)
    *colon = '\0';
  if (is_echo && strchr(heading, '$')) /* a variable that has yet to be expanded */
    return;
  if (section->is_echo && section->finished == 0 && section->is_run == is_run &&
      strcmp(section->program, heading) == 0) {
    section->is_echo = is_echo;
    return;
  }
  end_section(reading);
  *section = (struct section){
      .program = heading, .line = reading->line, .is_run = is_run, .is_echo = is_echo};
  reading->has_run = reading->has_run || is_run;
  /* Once it has run, the entry is null. */
  if (is_run || !json_object_get(reading->unrun, heading))
    json_object_set_new_nocheck(reading->unrun, heading,
                                is_run ? json_null() : json_integer(reading->line));
}

/* Make echoes one line with the same command for each run. */
static void read_commands(struct reading *reading, const char *line) {
  for (; (line = strstr(line, "/runstdtest ./")); line++) {
    if (reading->section.announced++ > 0)
      continue;
    const char *start = strchr(line, '.');
    char *command = need(strndup(start, strcspn(start, ";")));
    results_add_command(reading->results, reading->section.program, command,
                        "compare logs that have only one of them");
    free(command);
  }
}

/* Noise may come first on any line, such as a CI's time stamp. */
static bool read_line(struct reading *reading, char *line) {
  struct section *section = &reading->section;
  char *heading = strstr(line, HEADING), *statistics = strstr(line, "<<ghc:");
  if (!statistics)
    statistics = strstr(line, "<<ghc-instrs:");
  char *end = statistics ? strstr(statistics,
                                  starts_with(statistics, "<<ghc:") ? " :ghc>>" : " :ghc-instrs>>")
                         : NULL;
  if (end && (heading || (section->is_run && strstr(statistics + 1, "<<ghc:"))))
    return FAIL(reading->error, "%d: two lines of the log have run into each other", reading->line);
  if (heading) {
    begin_section(reading, heading + strlen(HEADING),
                  memmem(line, (size_t)(heading - line), "echo ", strlen("echo ")));
  } else if (statistics) {
    if (!end)
      return FAIL(reading->error, "%d: these statistics are cut short", reading->line);
    *end = '\0';
    return !section->is_run || read_statistics(reading, statistics);
  } else if (!section->is_run) {
    section->failed = section->failed || strstr(line, ": *** "); /* as make gives up */
  } else if (strstr(line, "not matched by reality") || strstr(line, " not seen ; got ")) {
    results_add_failure(reading->results, section->program, line);
    section->failed = true;
  } else if (section->announced == 0) {
    read_commands(reading, line);
  }
  return true;
}

static bool finish(struct reading *reading) {
  const struct section *last = &reading->section;
  if (!reading->has_run)
    return FAIL(reading->error,
                "1: this is neither a papirts report nor a nofib log with a run in it");
  if (lacks_runs(last) ||
      (!last->failed && json_is_integer(json_object_get(reading->unrun, last->program))))
    return FAIL(reading->error, "%d: the log ends before the runs of %s do", last->line,
                last->program);
  const char *program = NULL;
  json_t *line = NULL;
  json_object_foreach(reading->unrun, program, line) {
    char reason[80];
    TEXT_SET(reason, "its build begins at line %d, but it never ran",
             (int)json_integer_value(line));
    if (json_is_integer(line))
      results_add_failure(reading->results, program, reason);
  }
  return true;
}

bool nofib_log_read(struct results *results, char *text, char *error) {
  struct reading reading = {.results = results, .unrun = need(json_object()), .error = error};
  bool sound = true;
  for (char *line = NULL; sound && (line = strsep(&text, "\n"));) {
    reading.line++;
    for (char *piece = NULL; sound && (piece = strsep(&line, "\r"));)
      sound = read_line(&reading, piece);
  }
  sound = sound && finish(&reading);
  json_decref(reading.unrun);
  return sound;
}
