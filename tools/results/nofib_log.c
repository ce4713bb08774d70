/* Reads nofib's sections and GHC's one-line statistics. Other lines are the build's noise. */
#include "results/nofib_log.h"

#include "results/input.h"
#include "results/overlap.h"

#include <math.h>
#include <string.h>

#define HEADING "==nofib== "
#define RUN_HEADING ": time to run "
#define PARALLEL_REMEDY "make it again without -j, or with make --output-sync=recurse"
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
  struct overlap *overlap;
  GError **error;
};

enum { HAS_RUN = -1 };

static bool refuse(const struct reading *reading, int line, const char *cause) {
  return INPUT_FAIL(reading->error, INPUT_DAMAGED, "%s:%d: %s", reading->path, line, cause);
}

/* `evidence` is what a function of overlap.h returned. */
static bool refuse_overlap(const struct reading *reading, const char *evidence) {
  return !evidence || INPUT_FAIL(reading->error, INPUT_DAMAGED,
                                 "%s:%d: %s, so the log seems to be interleaved by a parallel "
                                 "make (-j); " PARALLEL_REMEDY,
                                 reading->path, reading->line, evidence);
}

static bool refuse_broken_line(const struct reading *reading) {
  return refuse_overlap(reading, "two lines of the log have run into each other");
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
    return refuse_overlap(reading, "these statistics have other fields than the run before");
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
static bool begin_section(struct reading *reading, char *heading, bool is_echo) {
  struct section *section = &reading->section;
  char *colon = strstr(heading, ": ");
  bool is_run = colon && g_str_has_prefix(colon, RUN_HEADING);
  bool is_timed = colon && g_str_has_prefix(colon, ": time to ");
  if (colon)
    *colon = '\0';
  if (is_echo && strchr(heading, '$')) /* a variable that has yet to be expanded */
    return true;
  if (section->is_echo && section->finished == 0 && section->is_run == is_run &&
      strcmp(section->program, heading) == 0) {
    section->is_echo = is_echo;
    return true;
  }
  end_section(reading);
  *section = (struct section){
      .program = heading, .line = reading->line, .is_run = is_run, .is_echo = is_echo};
  reading->has_run = reading->has_run || is_run;
  if (is_run || !ordered_get(reading->builds, heading))
    ordered_put(reading->builds, heading, GINT_TO_POINTER(is_run ? HAS_RUN : reading->line));
  if (!is_run)
    return refuse_overlap(reading, overlap_see_build(reading->overlap, heading, is_timed));
  overlap_see_run(reading->overlap, heading);
  return true;
}

/* Make echoes one line with the same command for each run. A shell's trace may then repeat them. */
static bool read_commands(struct reading *reading, const char *line) {
  bool is_first_line = reading->section.announced == 0;
  for (; (line = strstr(line, "/runstdtest ./")); line++) {
    const char *start = strchr(line, '.');
    if (!refuse_overlap(reading, overlap_see_command(reading->overlap, start)))
      return false;
    if (!is_first_line || reading->section.announced++ > 0)
      continue;
    g_autofree char *command = g_strndup(start, strcspn(start, ";"));
    program_add_command(current_program(reading), command,
                        "compare logs that have only one of them");
  }
  return true;
}

/* `text` runs from the opening mark to the end of the line. */
static bool read_statistics_line(struct reading *reading, char *text) {
  char *end = strstr(text, g_str_has_prefix(text, "<<ghc:") ? " :ghc>>" : " :ghc-instrs>>");
  if (!end)
    return refuse(reading, reading->line,
                  "these statistics are cut short; if the log is from a parallel make "
                  "(-j), " PARALLEL_REMEDY);
  bool has_more = strstr(text + 1, "<<") || strstr(text, "==") || strstr(text, "follows") ||
                  strstr(strstr(end, ">>") + 1, "ghc>>");
  if (has_more && reading->has_run)
    return refuse_broken_line(reading);
  *end = '\0';
  double allocation = g_ascii_strtod(strchr(text, ':') + 1, NULL); /* the first field */
  return (!reading->section.is_run || read_statistics(reading, text)) &&
         refuse_overlap(reading, overlap_see_statistics(reading->overlap, allocation));
}

static bool ends_statistics(const char *line) {
  return strstr(line, ":ghc>>") || strstr(line, ":ghc-instrs>>");
}

/* The headings of nofib's other ways, such as profiling, are noise. */
static bool ends_heading(const char *line) {
  return !strstr(line, "==nofib_") &&
         (strstr(line, "follows..") || strstr(line, ": time to compile ") ||
          strstr(line, ": time to link ") || strstr(line, RUN_HEADING));
}

/* `text` is what follows a heading's mark. */
static bool is_one_heading(const char *text) {
  const char *end = strstr(text, " follows");
  if (strstr(text, "time to run ") && !strstr(text, RUN_HEADING))
    return false;
  return !strstr(text, "= ") && !ends_statistics(text) && !(end && strstr(end, "time to "));
}

/* The end of some statistics comes here if something was printed into its line. */
static bool read_other_line(struct reading *reading, const char *line) {
  struct section *section = &reading->section;
  if (ends_statistics(line) && section->program)
    return refuse_broken_line(reading);
  bool failed = section->is_run
                    ? strstr(line, "not matched by reality") || strstr(line, " not seen ; got ")
                    : strstr(line, ": *** ") != NULL; /* as make gives up */
  if (!failed)
    return !section->is_run || read_commands(reading, line);
  if (section->is_run)
    program_add_failure(current_program(reading), line);
  section->failed = true;
  overlap_see_failure(reading->overlap);
  return true;
}

/* Noise may come first on any line, such as a CI's time stamp. */
static bool read_line(struct reading *reading, char *line) {
  char *heading = strstr(line, HEADING), *statistics = strstr(line, "<<ghc:");
  if (!statistics)
    statistics = strstr(line, "<<ghc-instrs:");
  if (!heading && ends_heading(line))
    return refuse_broken_line(reading);
  if (!heading)
    return statistics ? read_statistics_line(reading, statistics) : read_other_line(reading, line);
  bool is_echo = g_strstr_len(line, heading - line, "echo ");
  if (!is_echo && (statistics || !is_one_heading(heading + strlen(HEADING))))
    return refuse_broken_line(reading);
  return begin_section(reading, heading + strlen(HEADING), is_echo);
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
  struct reading reading = {.results = results,
                            .path = path,
                            .builds = ordered_new(NULL),
                            .overlap = overlap_new(),
                            .error = error};
  bool sound = true;
  for (char *line = NULL; sound && (line = strsep(&text, "\n"));) {
    reading.line++;
    /* A carriage return ends a piece of text, as after a progress meter, but counts no line. */
    for (char *piece = NULL; sound && (piece = strsep(&line, "\r"));)
      sound = read_line(&reading, piece);
  }
  sound = sound && finish(&reading);
  ordered_free(reading.builds);
  overlap_free(reading.overlap);
  return sound;
}
