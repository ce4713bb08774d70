/* From JSON to the report value; the reverse of rts/report/json_writer.c. */
#include "results/reader.h"

#include "command.h"
#include "events/catalogue.h"
#include "flags/geometry.h"
#include "report/json_text.h"
#include "results/input.h"

#include <stdlib.h>
#include <string.h>

static const char *current_path;
static json_t *current_document;

/* The way from `value` down to `wanted`, as in ".phases.gc", or NULL. The caller frees. */
static char *way_to(json_t *value, const json_t *wanted) { /* NOLINT(misc-no-recursion) */
  if (value == wanted)
    return format_text("%s", "");
  const char *key = NULL;
  size_t index = 0;
  json_t *member = NULL;
  char *rest = NULL, *way = NULL;
  json_object_foreach(value, key, member) {
    if (!way && (rest = way_to(member, wanted)))
      way = format_text(".%s%s", key, rest);
  }
  json_array_foreach(value, index, member) {
    if (!way && (rest = way_to(member, wanted)))
      way = format_text("[%zu]%s", index, rest);
  }
  free(rest);
  return way;
}

/* Jansson keeps no line numbers, so the field is named by its path. */
static noreturn void refuse(const json_t *parent, const char *key, const char *expected) {
  char field[REASON_SIZE], *way = way_to(current_document, parent);
  TEXT_SET(field, "%s.%s", way ? way : "", key);
  free(way);
  fatal("%s: this report is damaged: %s should be %s", current_path, field + 1, expected);
}

static json_t *object_at(const json_t *parent, const char *key) {
  json_t *value = json_object_get(parent, key);
  if (!json_is_object(value))
    refuse(parent, key, "an object");
  return value;
}

/* Each of these five gives NULL or 0 for a field that is missing. */
static json_t *optional_at(const json_t *parent, const char *key) {
  return json_object_get(parent, key) ? object_at(parent, key) : NULL;
}

static json_t *list_at(const json_t *parent, const char *key, json_type type) {
  json_t *list = json_object_get(parent, key);
  bool is_sound = !list || json_is_array(list);
  for (size_t i = 0; is_sound && i < json_array_size(list); i++)
    is_sound = json_typeof(json_array_get(list, i)) == type;
  if (!is_sound)
    refuse(parent, key, type == JSON_STRING ? "a list of texts" : "a list of objects");
  return list;
}

static const char *text_at(const json_t *parent, const char *key) {
  const json_t *value = json_object_get(parent, key);
  if (value && !json_is_string(value))
    refuse(parent, key, "a text");
  return json_string_value(value);
}

static uint64_t whole_at(const json_t *parent, const char *key) {
  const json_t *value = json_object_get(parent, key);
  if (value && (!json_is_integer(value) || json_integer_value(value) < 0))
    refuse(parent, key, "a whole number, not below 0");
  return (uint64_t)json_integer_value(value);
}

static double real_at(const json_t *parent, const char *key) {
  const json_t *value = json_object_get(parent, key);
  if (value && !json_is_number(value))
    refuse(parent, key, "a number");
  return json_number_value(value);
}

static const char *name_of(const json_t *root, const char *key) {
  const char *name = text_at(object_at(root, key), "name");
  if (!name)
    refuse(root, key, "an object with a name");
  return name;
}

static const char **read_arguments(const json_t *program) {
  const json_t *words = list_at(program, "argv", JSON_STRING);
  const char **argv = need(calloc(json_array_size(words) + 1, sizeof *argv));
  for (size_t i = 0; i < json_array_size(words); i++)
    argv[i] = json_string_value(json_array_get(words, i));
  return argv;
}

static void read_identity(const json_t *root, struct report *report) {
  const json_t *program = object_at(root, "program"), *host = object_at(root, "host"),
               *machine = optional_at(root, "machine");
  report->program.pid = (long)whole_at(program, "pid");
  report->program.signal = (int)whole_at(program, "signal");
  report->program.has_exited = json_object_get(program, "exit-status") != NULL;
  report->program.exit_status = (int)whole_at(program, "exit-status");
  report->host.name = name_of(root, "host");
  report->host.version = text_at(host, "version");
  report->host.note = text_at(host, "note");
  report->host.kind_label = text_at(host, "kind-label");
  report->machine.hostname = text_at(machine, "hostname");
  report->machine.kernel = text_at(machine, "kernel");
  report->machine.architecture = text_at(machine, "architecture");
  report->machine.cpu = text_at(machine, "cpu");
  report->machine.cpus = (long)whole_at(machine, "cpus");
  report->simulated = json_object_get(root, "simulation") != NULL;
  for (int level = 0; level < SIM_CACHE_LEVELS; level++) {
    const char *name = cache_level_names[level];
    report->machine.cache_bytes[level] = whole_at(optional_at(machine, "cache-bytes"), name);
    if (!report->simulated)
      continue;
    const json_t *cache = object_at(object_at(object_at(root, "simulation"), "caches"), name);
    report->simulated_caches[level] = (struct sim_cache){
        whole_at(cache, "bytes"), whole_at(cache, "ways"), whole_at(cache, "line-bytes")};
  }
}

static void read_event(const char *name, const json_t *object, struct report_event *event) {
  const struct catalogue_event *known = catalogue_find(name);
  const char *status = text_at(object, "status"), *reason = text_at(object, "reason");
  *event = (struct report_event){.name = name,
                                 .coverage = real_at(object, "coverage"),
                                 .switch_cost = real_at(object, "switch-cost"),
                                 .source = text_at(object, "source"),
                                 .native = text_at(object, "native"),
                                 .caveat = text_at(object, "caveat"),
                                 .unit = text_at(object, "unit"),
                                 .domain = text_at(object, "domain"),
                                 .per = known ? known->per : NULL,
                                 .rate_name = known ? known->rate_name : NULL};
  TEXT_SET(event->reason, "%s", reason ? reason : "");
  while (!status || strcmp(status, status_names[event->status]) != 0)
    if (++event->status == STATUS_COUNT)
      refuse(object, "status", "exact, scaled, partial, simulated or unavailable");
}

static void read_account(const json_t *object, const struct report *report,
                         struct report_account *account) {
  if (!object)
    return;
  const json_t *counts = object_at(object, "counts"), *coverage = optional_at(object, "coverage");
  account->entries = whole_at(object, "entries");
  account->bytes_copied = whole_at(object, "bytes-copied");
  for (int figure = 0; figure < PAUSE_FIGURES; figure++)
    account->pauses[figure] = whole_at(optional_at(object, "pause-ns"), pause_names[figure]);
  for (size_t i = 0; i < report->event_count; i++) {
    const char *name = report->events[i].name;
    const json_t *count = json_object_get(counts, name);
    if (count && !json_is_null(count))
      account->counts[i] =
          (struct count){true, whole_at(counts, name),
                         json_object_get(coverage, name) ? real_at(coverage, name) : 1};
    account->footprint[i] = whole_at(optional_at(object, "footprint"), name);
  }
}

static void read_phases(const json_t *root, struct report *report) {
  const json_t *phases = object_at(root, "phases"), *total = object_at(root, "total");
  for (size_t phase = 0; phase < PHASE_COUNT; phase++)
    read_account(optional_at(phases, phase_names[phase]), report, &report->phases[phase]);
  read_account(total, report, &report->total);
  report->threads = whole_at(total, "threads");
  report->bytes_allocated = whole_at(total, "bytes-allocated");

  size_t kind = 0;
  const char *name = NULL;
  json_t *account = NULL, *gc = optional_at(phases, "gc"), *kinds = optional_at(gc, "kinds");
  json_object_foreach(kinds, name, account) {
    if (kind == MAX_KINDS)
      refuse(gc, "kinds", "at most 8");
    report->kind_names[kind] = name;
    read_account(object_at(kinds, name), report, &report->kinds[kind++]);
  }
}

static void read_regions(const json_t *root, struct report *report) {
  enum { MAX_STORED_REGIONS = 4096 };
  const char *name = NULL;
  json_t *object = NULL, *regions = optional_at(root, "regions");
  if (json_object_size(regions) > MAX_STORED_REGIONS)
    refuse(root, "regions", "at most 4096");
  report->regions = need(calloc(json_object_size(regions) + 1, sizeof *report->regions));
  json_object_foreach(regions, name, object) {
    struct report_region *region = &report->regions[report->region_count++];
    const char *scope = text_at(object_at(regions, name), "scope");
    region->name = name;
    region->entries = whole_at(object, "entries");
    region->whole_process = scope && strcmp(scope, "process") == 0;
    for (size_t phase = 0; phase < PHASE_OTHER; phase++)
      read_account(optional_at(object_at(object, "phases"), phase_names[phase]), report,
                   &region->phases[phase]);
  }
}

static void copy_text(char *text, size_t size, const json_t *parent, const char *key) {
  text_set(text, size, "%s", text_at(parent, key) ? text_at(parent, key) : "");
}
#define COPY_TEXT(to, parent, field) copy_text((to)->field, sizeof(to)->field, parent, #field)

static struct profile *read_profile(const json_t *object, bool simulated) {
  struct profile *profile = need(calloc(1, sizeof *profile));
  const char *domain = text_at(object, "domain");
  COPY_TEXT(profile, object, event);
  COPY_TEXT(profile, object, reason);
  COPY_TEXT(profile, object, note);
  profile->simulated = simulated;
  profile->in_user = !domain || strstr(domain, "user");
  profile->in_kernel = domain && strstr(domain, "kernel");
  profile->period = whole_at(object, "period");
  profile->lost = whole_at(object, "lost");
  profile->throttled = whole_at(object, "throttled");
  for (uint32_t phase = 0; phase < PHASE_COUNT && !profile->reason[0]; phase++) {
    json_t *account = optional_at(object_at(object, "phases"), phase_names[phase]),
           *functions = list_at(account, "functions", JSON_OBJECT), *listed = NULL;
    size_t index = 0;
    profile->samples[phase] = whole_at(account, "samples");
    json_array_foreach(functions, index, listed) {
      if (profile->function_count == PROFILE_FUNCTIONS)
        refuse(account, "functions", "at most 4096");
      struct profile_function *function = &profile->functions[profile->function_count++];
      function->phase = phase;
      function->samples = whole_at(listed, "samples");
      COPY_TEXT(function, listed, name);
      COPY_TEXT(function, listed, object);
      COPY_TEXT(function, listed, source);
    }
  }
  return profile;
}

static void read_report(json_t *root, struct report *report) {
  const char *name = NULL;
  size_t index = 0;
  json_t *value = NULL, *events = object_at(root, "events"),
         *warnings = list_at(root, "warnings", JSON_STRING);
  read_identity(root, report);
  if (json_object_size(events) > MAX_EVENTS)
    refuse(root, "events", "at most 32");
  json_object_foreach(events, name, value) {
    read_event(name, object_at(events, name), &report->events[report->event_count]);
    if (report->events[report->event_count++].status == STATUS_SIMULATED && !report->simulated)
      refuse(root, "simulation", "present, since an event is simulated");
  }
  read_phases(root, report);
  read_regions(root, report);
  if (json_object_get(root, "profile"))
    report->profile = read_profile(object_at(root, "profile"), report->simulated);
  json_array_foreach(warnings, index, value) {
    report_warn(report, "%s", json_string_value(value));
  }
}

static int line_of(const char *text, const char *key) {
  return input_line_at(text, strstr(text, key));
}

bool stored_run_repeats(const json_t *document) {
  const json_t *threads = json_object_get(json_object_get(document, "total"), "threads");
  return json_object_get(document, "simulation") && json_integer_value(threads) <= 1 &&
         !json_is_false(json_object_get(json_object_get(document, "bench"), "deterministic"));
}

void stored_run_parse(struct stored_run *run, const char *path, const char *text) {
  json_error_t error;
  memset(run, 0, sizeof *run);
  current_path = path;
  json_t *root = run->document = current_document =
      json_loads(text, JSON_REJECT_DUPLICATES, &error);
  if (!root)
    fatal("%s:%d: this is not a whole JSON report: %s", path, error.line, error.text);
  const char *format = json_text_at(root, "format");
  bool failed = format && strcmp(format, FAILURE_FORMAT) == 0;
  if (!failed && (!format || strcmp(format, REPORT_FORMAT) != 0))
    fatal("%s:%d: this is JSON, but not a papirts report", path, line_of(text, "\"format\""));
  if (whole_at(root, "version") == 0)
    refuse(root, "version", "a number from 1 up");
  if (whole_at(root, "version") != REPORT_VERSION)
    fatal("%s:%d: this report has version %llu, and this papirts reads version %d; use a newer "
          "papirts",
          path, line_of(text, "\"version\""), (unsigned long long)whole_at(root, "version"),
          REPORT_VERSION);
  run->report.program.name = name_of(root, "program");
  run->report.program.argv = run->argv = read_arguments(object_at(root, "program"));
  run->job_programs = whole_at(optional_at(root, "bench"), "programs");
  if (failed)
    run->failure = text_at(root, "reason") ? text_at(root, "reason") : "no reason was recorded";
  else
    read_report(root, &run->report);
}

void stored_run_free(struct stored_run *run) {
  free(run->argv);
  free(run->report.regions);
  free(run->report.profile);
  json_decref(run->document);
}
