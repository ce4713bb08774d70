/* Makes a job from a suite or from commands, with its variants and the parts of its events. */
#include "bench/job.h"

#include "command.h"
#include "flags/arguments.h"
#include "flags/flags.h"
#include "flags/geometry.h"
#include "papi/planner.h"
#include "results/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

/* As the shell splits words, but running nothing. They last as long as the command. */
static char **split(const char *first, const char *text) {
  wordexp_t words = {.we_offs = first != NULL};
  if (wordexp(text, &words, WRDE_NOCMD | WRDE_DOOFFS) != 0 || (!first && words.we_wordc == 0))
    fatal("\"%s\" is not a simple command; quote its special characters%s", text,
          first ? ""
                : ", or redirect with \"sh -c 'exec PROGRAM <FILE'\", where exec makes the program "
                  "the process that is counted");
  if (first)
    words.we_wordv[0] = need(strdup(first));
  return words.we_wordv;
}

static void add_program(struct job *job, struct program program) {
  for (size_t i = 0; i < job->program_count; i++)
    if (strcmp(job->programs[i].name, program.name) == 0)
      fatal(program.folder ? "--only names %s twice"
                           : "two commands are called %s; give each a --name",
            program.name);
  job->programs = need(reallocarray(job->programs, job->program_count + 1, sizeof program));
  job->programs[job->program_count++] = program;
}

void job_add_command(struct job *job, const char *command, const char *name) {
  char **argv = split(NULL, command);
  add_program(job, (struct program){.name = need(strdup(name ? name : basename(argv[0]))),
                                    .argv = argv,
                                    .deterministic = true});
}

static char *trimmed(char *text) {
  text += strspn(text, " \t");
  for (size_t end = strlen(text); end > 0 && strchr(" \t\r", text[end - 1]);)
    text[--end] = '\0';
  return text;
}

/* Patterns are matched where the program will run. */
static char **split_in(const char *folder, const char *first, const char *text) {
  int here = open(".", O_PATH | O_CLOEXEC);
  if (here < 0 || chdir(folder) != 0)
    fatal("cannot enter %s: %s", folder, strerror(errno));
  char **words = split(first, text);
  if (fchdir(here) != 0)
    fatal("cannot return from %s: %s", folder, strerror(errno));
  close(here);
  return words;
}

static void read_description(const char *path, const char *size, const char *executable,
                             struct program *program) {
  char *text = input_read(path), *rest = text;
  for (int number = 1; rest; number++) {
    char *value = strsep(&rest, "\n"), *key = trimmed(strsep(&value, "="));
    if (key[0] == '#' || (!key[0] && !value))
      continue;
    value = value ? trimmed(value) : NULL;
    if (value && strcmp(key, size) == 0)
      program->argv = split_in(program->folder, executable, value);
    else if (value && strcmp(key, "deterministic") == 0 &&
             (!strcmp(value, "yes") || !strcmp(value, "no")))
      program->deterministic = value[0] == 'y';
    else if (!value || (strcmp(key, "fast") != 0 && strcmp(key, "normal") != 0))
      fatal("%s:%d: expected fast = ARGUMENTS, normal = ARGUMENTS or deterministic = no", path,
            number);
  }
  if (!program->argv)
    fatal("%s has no line for the size %s", path, size);
  free(text);
}

static char *absolute(const char *path) {
  char *here = need(getcwd(NULL, 0));
  char *whole = path[0] == '/' ? format_text("%s", path) : format_text("%s/%s", here, path);
  free(here);
  return whole;
}

static void add_from_suite(struct job *job, const char *suite, const char *executables,
                           const char *size, const char *name) {
  struct program program = {.name = need(strdup(name)),
                            .folder = format_text("%s/%s", suite, name),
                            .deterministic = true};
  char *description = format_text("%s/benchmark", program.folder);
  char *executable = format_text("%s/%s", executables ? executables : program.folder, name),
       *whole = absolute(executable);
  read_description(description, size, whole, &program);
  program.expected_output =
      format_text("%s/%s.%sstdout", program.folder, name, strcmp(size, "fast") == 0 ? "fast" : "");
  if (access(program.expected_output, R_OK) != 0)
    fatal("cannot read %s: %s", program.expected_output, strerror(errno));
  program.input = format_text("%s/%s.stdin", program.folder, name);
  if (access(program.input, F_OK) != 0) {
    free(program.input);
    program.input = NULL;
  }
  add_program(job, program);
  free(whole);
  free(executable);
  free(description);
}

void job_add_suite(struct job *job, const char *suite, const char *executables, const char *size,
                   const char *only) {
  if (only) {
    char *names = need(strdup(only)), *rest = names;
    while (rest)
      add_from_suite(job, suite, executables, size, strsep(&rest, ","));
    free(names);
    return;
  }
  struct dirent **entries = NULL;
  int count = scandir(suite, &entries, NULL, alphasort);
  if (count < 0)
    fatal("cannot read %s: %s", suite, strerror(errno));
  for (int i = 0; i < count; i++) {
    char *description = format_text("%s/%s/benchmark", suite, entries[i]->d_name);
    const char *name = entries[i]->d_name;
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && access(description, F_OK) == 0)
      add_from_suite(job, suite, executables, size, name);
    free(description);
    free(entries[i]);
  }
  free(entries);
  if (job->program_count == 0)
    fatal("%s is no suite: none of its folders has a file named benchmark", suite);
}

void job_add_variant(struct job *job, const char *name, const char *value) {
  for (size_t i = 0; i < job->variant_count; i++)
    if (strcmp(job->variants[i].name, name) == 0)
      fatal("two variants are called %s", name);
  if (job->variant_count == MAX_VARIANTS)
    fatal("a job has at most %d variants", MAX_VARIANTS);
  job->variants[job->variant_count++] = (struct variant){name, value};
}

double value_as_number(const char *value) {
  unsigned long long number = size_parse(&value);
  return *value ? 0 : (double)number;
}

static void add_size(struct job *job, unsigned long long size) {
  const char *unit = " kmg";
  for (; unit[1] && size % 1024 == 0; unit++)
    size /= 1024;
  char *value = format_text("%llu%.*s", size, *unit != ' ', unit);
  job_add_variant(job, value, value);
}

static int by_size(const void *a, const void *b) {
  double first = value_as_number(((const struct variant *)a)->value),
         second = value_as_number(((const struct variant *)b)->value);
  return (first > second) - (first < second);
}

bool job_has_sizes(const struct job *job) {
  for (size_t i = 0; i < job->variant_count; i++)
    if (value_as_number(job->variants[i].value) < 1024)
      return false;
  return true;
}

void job_add_sweep(struct job *job, char *sweep) {
  char *values = strrchr(sweep, '='), *dots = values ? strstr(values, "..") : NULL;
  if (!values || !values[1])
    usage_error(&bench_command, "--sweep=%s: a sweep reads like -A=64k..64m or -G=1,2,3", sweep);
  *values++ = '\0';
  job->swept = sweep;
  if (dots) {
    *dots = '\0';
    unsigned long long size = (unsigned long long)value_as_number(values),
                       last = (unsigned long long)value_as_number(dots + 2);
    if (size == 0 || last < size || last > 1ULL << 50)
      usage_error(&bench_command,
                  "%s..%s: a range goes up from one size to another, as in 64k..64m", values,
                  dots + 2);
    for (; size <= last; size *= 2)
      add_size(job, size);
  }
  for (char *value = NULL; !dots && (value = strsep(&values, ","));) {
    if (!value[0])
      usage_error(&bench_command, "a sweep's value cannot be empty");
    job_add_variant(job, value, value);
  }
  if (job_has_sizes(job))
    qsort(job->variants, job->variant_count, sizeof *job->variants, by_size);
}

char *with_value(const char *text, const struct variant *variant) {
  const char *place = variant->name[0] ? strstr(text, PLACEHOLDER) : NULL;
  char *done = format_text("%s", "");
  for (; place; place = strstr(text, PLACEHOLDER)) {
    char *longer = format_text("%s%.*s%s", done, (int)(place - text), text, variant->value);
    free(done);
    done = longer;
    text = place + strlen(PLACEHOLDER);
  }
  char *whole = format_text("%s%s", done, text);
  free(done);
  return whole;
}

/* A part for each group of events that fits on the counters at once. */
static void spread_events(struct job *job, const struct plan *plan, const char *flags) {
  char settings[4 * REASON_SIZE] = "";
  for (char **word = split("", flags) + 1; *word; word++)
    if (!starts_with(*word, "-a"))
      TEXT_APPEND(settings, "%s ", *word);
  unsigned groups[MAX_EVENTS] = {0};
  for (const struct planned_event *event = plan->events; event < plan->events + plan->event_count;
       event++) {
    bool is_grouped = event->on_hardware && event->clock_count > 0;
    size_t part = 0;
    while (is_grouped && part < job->part_count && groups[part] != event->clocks[0] &&
           groups[part] != 0)
      part++;
    if (part == job->part_count) {
      job->parts[job->part_count] = format_text("%s", settings);
      groups[job->part_count++] = 0;
    }
    groups[part] = is_grouped ? event->clocks[0] : groups[part];
    char *longer =
        format_text("%s -a%s%s", job->parts[part], event->name[0] == '#' ? "" : "+", event->name);
    free(job->parts[part]);
    job->parts[part] = longer;
  }
}

void job_plan_events(struct job *job, const char *flags, bool spread) {
  static struct options options;
  static struct plan plan;
  char error[REASON_SIZE];
  options_init(&options);
  if (!arguments_read_words(&options, flags, error))
    fatal("in --flags: %s", error);
  if (options.files[OUTPUT_JSON][0] || options.help || options.list)
    usage_error(&bench_command, "--flags says what to count and how; the reports go to --output");
  options.summary = true;
  options_complete(&options);
  options.planning = PLAN_FROM_OUTSIDE;
  if (!planner_make(&plan, &options, true, error))
    fatal("%s", error);
  job->simulated = plan.simulated;

  const struct planned_event *last_counted = NULL, *refused = NULL, *first_misses = NULL;
  for (const struct planned_event *event = plan.events; event < plan.events + plan.event_count;
       event++) {
    if (event->source == SOURCE_NONE)
      refused = event;
    else if (!last_counted || strcmp(last_counted->unit, "ns") != 0)
      last_counted = event;
    if (event->source != SOURCE_NONE && !first_misses && strstr(event->name, "-misses"))
      first_misses = event;
  }
  if (!last_counted)
    fatal("nothing can be counted; %s is unavailable: %s", refused ? refused->name : "",
          refused ? refused->reason : "");
  if (job->main_event && !plan_find_event(&plan, job->main_event))
    usage_error(&bench_command, "--event=%s: --flags does not count that", job->main_event);
  if (!job->main_event)
    job->main_event = format_text("%s", (first_misses ? first_misses : last_counted)->name);
  if (spread && !plan.simulated)
    spread_events(job, &plan, flags);
  else
    job->parts[job->part_count++] = format_text("%s", flags);
}
