/* Reads nofib's sections and GHC's one-line statistics. Other lines are the build's noise. */
#include "results/nofib_log.h"

#include "results/input.h"

#include <math.h>
#include <string.h>

#define HEADING "==nofib== "
#define NANOSECONDS 1e9

static const struct basis measured = {false, "measured"},
                          cpu_time = {false, "measured, ns, user+kernel"},
                          cachegrind = {true, "simulated by Cachegrind"};

/* A field is "NUMBER LABEL", and the fields of a line are separated by commas. The first row
 * whose label it holds applies; one without a metric is passed over. */
static const struct field {
  const char *label, *metric;
  const struct basis *basis; /* NULL for that of the run: measured, or under Cachegrind */
  double scale;
} fields[] = {
    {" avg/max bytes residency", NULL, NULL, 1},
    {" bytes GC work", "gc:bytes-copied", NULL, 1},
    {" bytes", "total:bytes-allocated", NULL, 1},
    {" GCs", "gc:collections", NULL, 1},
    {"M in use", "total:bytes-in-use", NULL, 1 << 20},
    {" MUT", "mutator:cpu-time-ns", &cpu_time, NANOSECONDS},
    {" GC(0)", "gc.0:cpu-time-ns", &cpu_time, NANOSECONDS},
    {" GC(1)", "gc.1:cpu-time-ns", &cpu_time, NANOSECONDS},
    {" GC ", "gc:cpu-time-ns", &cpu_time, NANOSECONDS},
    {" instructions", "total:instructions", &cachegrind, 1},
    {" memory reads", "total:memory-reads", &cachegrind, 1},
    {" memory writes", "total:memory-writes", &cachegrind, 1},
    {" L2 cache misses", "total:l2-misses", &cachegrind, 1},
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
  const char *path;
  int line;
  struct section section;
  struct ordered *builds; /* for each program, the line where its build began, or HAS_RUN */
  bool has_run;
  GError **error;
};

enum { HAS_RUN = -1 };

static bool refuse(const struct reading *reading, int line, const char *cause) {
  return INPUT_FAIL(reading->error, INPUT_DAMAGED, "%s:%d: %s", reading->path, line, cause);
}

static struct program_results *current_program(const struct reading *reading) {
  return results_program(reading->results, reading->section.program);
}

/* A field keeps the space before it, with which most labels begin. */
static char *next_field(char **rest) {
  char *field = *rest, *end = field ? strstr(field, ", ") : NULL;
  *rest = end ? end + 1 : NULL;
  if (end)
    *end = '\0';
  return field;
}

static const struct field *find_field(const char *text) {
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
    if (strstr(text, fields[i].label))
      return fields[i].metric ? &fields[i] : NULL;
  return NULL;
}

/* Sets the value and its resolution. False unless the text is plain digits and then the label;
 * only a time may have decimals. */
static bool parse_figure(const char *text, const struct field *field,
                         struct observation *observation) {
  enum { MAX_DIGITS = 24 };
  size_t length = strspn(text, "0123456789.,"), before_point = strcspn(text, ". ");
  bool has_point = before_point < length;
  char *end = NULL;
  observation->value = round(g_ascii_strtod(text, &end) * field->scale);
  if (field->scale > 1)
    observation->resolution =
        field->scale / pow(10, has_point ? (double)(length - before_point - 1) : 0);
  return end == text + length && g_str_has_prefix(end, field->label) && length <= MAX_DIGITS &&
         (!has_point || field->basis == &cpu_time);
}

/* One line of statistics is one run. */
static bool read_statistics(struct reading *reading, char *text) {
  bool has_allocation = false, under_cachegrind = g_str_has_prefix(text, "<<ghc-instrs:");
  const struct basis *run_basis = under_cachegrind ? &cachegrind : &measured;
  struct program_results *program = current_program(reading);
  const struct run *run =
      program_add_run(program, (struct run){.file = reading->path,
                                            .line = reading->line,
                                            .exit_status = UNKNOWN_EXIT_STATUS});
  char *rest = strchr(text, ':') + 1;
  unsigned labels = 0;
  for (char *part = NULL; (part = next_field(&rest));) {
    const struct field *field = find_field(part);
    if (!field)
      continue;
    labels |= 1U << (field - fields);
    g_strchug(part);
    if (g_str_has_prefix(part, "M in use")) /* nofib's own script loses this figure */
      continue;
    struct observation observation = {.run = run,
                                      .basis = field->basis ? *field->basis : *run_basis};
    if (!parse_figure(part, field, &observation)) {
      g_autofree char *cause = g_strdup_printf("\"%.40s\" is not a figure as GHC writes it", part);
      return refuse(reading, reading->line, cause);
    }
    if (field->basis == &cpu_time && under_cachegrind) /* that is the simulator's time */
      continue;
    has_allocation = has_allocation || strcmp(field->label, " bytes") == 0;
    program_add_value(program, field->metric, observation);
  }
  if (reading->section.finished++ > 0 && labels != reading->section.labels)
    return refuse(reading, reading->line, "these statistics have other fields than the run before");
  reading->section.labels = labels;
  return has_allocation ||
         refuse(reading, reading->line, "these statistics have no allocation figure");
}

static bool lacks_runs(const struct section *section) {
  return section->is_run && !section->failed &&
         (section->finished == 0 || section->finished < section->announced);
}

static void end_section(struct reading *reading) {
  if (!lacks_runs(&reading->section))
    return;
  g_autofree char *cause =
      g_strdup_printf("a run after line %d has no statistics", reading->section.line);
  program_add_failure(current_program(reading), cause);
}

/* A shell's trace shows a heading twice: in the command that echoes it, and then itself. */
static void begin_section(struct reading *reading, char *heading, bool is_echo) {
  struct section *section = &reading->section;
  char *colon = strstr(heading, ": ");
  bool is_run = colon && g_str_has_prefix(colon, ": time to run ");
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
  if (is_run || !ordered_get(reading->builds, heading))
    ordered_put(reading->builds, heading, GINT_TO_POINTER(is_run ? HAS_RUN : reading->line));
}

/* Make echoes one line with the same command for each run. */
static void read_commands(struct reading *reading, const char *line) {
  for (; (line = strstr(line, "/runstdtest ./")); line++) {
    if (reading->section.announced++ > 0)
      continue;
    const char *start = strchr(line, '.');
    g_autofree char *command = g_strndup(start, strcspn(start, ";"));
    program_add_command(current_program(reading), command,
                        "compare logs that have only one of them");
  }
}

/* Noise may come first on any line, such as a CI's time stamp. */
static bool read_line(struct reading *reading, char *line) {
  struct section *section = &reading->section;
  char *heading = strstr(line, HEADING), *statistics = strstr(line, "<<ghc:");
  const char *closing = statistics ? " :ghc>>" : " :ghc-instrs>>";
  if (!statistics)
    statistics = strstr(line, "<<ghc-instrs:");
  char *end = statistics ? strstr(statistics, closing) : NULL;
  if (end && (heading || (section->is_run && strstr(statistics + 1, "<<ghc:"))))
    return refuse(reading, reading->line, "two lines of the log have run into each other");
  if (heading) {
    begin_section(reading, heading + strlen(HEADING), g_strstr_len(line, heading - line, "echo "));
  } else if (statistics) {
    if (!end)
      return refuse(reading, reading->line, "these statistics are cut short");
    *end = '\0';
    return !section->is_run || read_statistics(reading, statistics);
  } else if (!section->is_run) {
    section->failed = section->failed || strstr(line, ": *** "); /* as make gives up */
  } else if (strstr(line, "not matched by reality") || strstr(line, " not seen ; got ")) {
    program_add_failure(current_program(reading), line);
    section->failed = true;
  } else if (section->announced == 0) {
    read_commands(reading, line);
  }
  return true;
}

/* The line where the program's build began, or 0 if it has run. */
static int unrun_build(const struct reading *reading, const char *program) {
  int line = GPOINTER_TO_INT(ordered_get(reading->builds, program));
  return line == HAS_RUN ? 0 : line;
}

static bool finish(struct reading *reading) {
  const struct section *last = &reading->section;
  if (!reading->has_run)
    return INPUT_FAIL(reading->error, INPUT_FOREIGN,
                      "%s:1: this is neither a papirts report nor a nofib log with a run in it",
                      reading->path);
  if (lacks_runs(last) || (!last->failed && unrun_build(reading, last->program))) {
    g_autofree char *cause =
        g_strdup_printf("the log ends before the runs of %s do", last->program);
    return refuse(reading, last->line, cause);
  }
  FOR_EACH_KEY(program, reading->builds) {
    int line = unrun_build(reading, program);
    if (!line)
      continue;
    g_autofree char *cause = g_strdup_printf("its build begins at line %d, but it never ran", line);
    program_add_failure(results_program(reading->results, program), cause);
  }
  return true;
}

bool nofib_log_read(struct results *results, const char *path, char *text, GError **error) {
  struct reading reading = {
      .results = results, .path = path, .builds = ordered_new(NULL), .error = error};
  bool sound = true;
  for (char *line = NULL; sound && (line = strsep(&text, "\n"));) {
    reading.line++;
    /* A carriage return ends a piece of text, as after a progress meter, but counts no line. */
    for (char *piece = NULL; sound && (piece = strsep(&line, "\r"));)
      sound = read_line(&reading, piece);
  }
  sound = sound && finish(&reading);
  ordered_free(reading.builds);
  return sound;
}
