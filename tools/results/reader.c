/* From JSON to the report value; the reverse of rts/report/json_writer.c. */
#include "results/reader.h"

#include "command.h"
#include "geometry.h"
#include "papi/catalogue.h"
#include "report/json_text.h"
#include "results/input.h"

#include <stdlib.h>
#include <string.h>

static const char *current_path;

static noreturn void refuse(const char *key, const char *expected) {
  fatal("%s: this report is damaged: \"%s\" should be %s", current_path, key, expected);
}

static json_t *object_at(const json_t *parent, const char *key) {
  json_t *value = json_object_get(parent, key);
  if (!json_is_object(value))
    refuse(key, "an object");
  return value;
}

/* Each of these three gives NULL or 0 for a field that is missing. */
static const char *text_at(const json_t *parent, const char *key) {
  const json_t *value = json_object_get(parent, key);
  if (value && !json_is_string(value))
    refuse(key, "a text");
  return json_string_value(value);
}

static uint64_t whole_at(const json_t *parent, const char *key) {
  const json_t *value = json_object_get(parent, key);
  if (value && (!json_is_integer(value) || json_integer_value(value) < 0))
    refuse(key, "a whole number, not below 0");
  return (uint64_t)json_integer_value(value);
}

static double real_at(const json_t *parent, const char *key) {
  const json_t *value = json_object_get(parent, key);
  if (value && !json_is_number(value))
    refuse(key, "a number");
  return json_number_value(value);
}

static const char *name_of(const json_t *root, const char *key) {
  const char *name = text_at(object_at(root, key), "name");
  if (!name)
    refuse(key, "an object with a name");
  return name;
}

static void read_identity(const json_t *root, struct report *report) {
  const json_t *host = object_at(root, "host"), *machine = json_object_get(root, "machine");
  report->program.pid = (long)whole_at(object_at(root, "program"), "pid");
  report->program.signal = (int)whole_at(object_at(root, "program"), "signal");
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
    report->machine.cache_bytes[level] = whole_at(json_object_get(machine, "cache-bytes"), name);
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
      refuse(name, "an event with a known status");
}

static void read_account(const json_t *object, const struct report *report,
                         struct report_account *account) {
  if (!object)
    return;
  const json_t *counts = object_at(object, "counts"),
               *coverage = json_object_get(object, "coverage");
  account->entries = whole_at(object, "entries");
  account->bytes_copied = whole_at(object, "bytes-copied");
  for (int figure = 0; figure < PAUSE_FIGURES; figure++)
    account->pauses[figure] = whole_at(json_object_get(object, "pause-ns"), pause_names[figure]);
  for (size_t i = 0; i < report->event_count; i++) {
    const char *name = report->events[i].name;
    const json_t *count = json_object_get(counts, name);
    if (count && !json_is_null(count))
      account->counts[i] =
          (struct count){true, whole_at(counts, name),
                         json_object_get(coverage, name) ? real_at(coverage, name) : 1};
    account->footprint[i] = whole_at(json_object_get(object, "footprint"), name);
  }
}

static void read_phases(const json_t *root, struct report *report) {
  const json_t *phases = object_at(root, "phases"), *total = object_at(root, "total");
  for (size_t phase = 0; phase < PHASE_COUNT; phase++)
    read_account(json_object_get(phases, phase_names[phase]), report, &report->phases[phase]);
  read_account(total, report, &report->total);
  report->threads = whole_at(total, "threads");
  report->bytes_allocated = whole_at(total, "bytes-allocated");

  size_t kind = 0;
  const char *name = NULL;
  json_t *account = NULL, *kinds = json_object_get(json_object_get(phases, "gc"), "kinds");
  json_object_foreach(kinds, name, account) {
    if (kind == MAX_KINDS)
      refuse("kinds", "at most 8");
    report->kind_names[kind] = name;
    read_account(account, report, &report->kinds[kind++]);
  }
}

static void read_regions(json_t *regions, struct report *report) {
  enum { MAX_STORED_REGIONS = 4096 };
  const char *name = NULL;
  json_t *object = NULL;
  if (json_object_size(regions) > MAX_STORED_REGIONS)
    refuse("regions", "at most 4096");
  report->regions = need(calloc(json_object_size(regions) + 1, sizeof *report->regions));
  json_object_foreach(regions, name, object) {
    struct report_region *region = &report->regions[report->region_count++];
    const char *scope = text_at(object, "scope");
    region->name = name;
    region->entries = whole_at(object, "entries");
    region->whole_process = scope && strcmp(scope, "process") == 0;
    for (size_t phase = 0; phase < PHASE_OTHER; phase++)
      read_account(json_object_get(object_at(object, "phases"), phase_names[phase]), report,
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
    json_t *account = json_object_get(object_at(object, "phases"), phase_names[phase]),
           *listed = NULL;
    size_t index = 0;
    profile->samples[phase] = whole_at(account, "samples");
    json_array_foreach(json_object_get(account, "functions"), index, listed) {
      if (profile->function_count == PROFILE_FUNCTIONS)
        refuse("functions", "at most 4096");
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
         *warnings = json_object_get(root, "warnings");
  read_identity(root, report);
  if (json_object_size(events) > MAX_EVENTS)
    refuse("events", "at most 32");
  json_object_foreach(events, name, value) {
    read_event(name, value, &report->events[report->event_count]);
    if (report->events[report->event_count++].status == STATUS_SIMULATED && !report->simulated)
      refuse("simulation", "present, since an event is simulated");
  }
  read_phases(root, report);
  read_regions(json_object_get(root, "regions"), report);
  if (json_object_get(root, "profile"))
    report->profile = read_profile(object_at(root, "profile"), report->simulated);
  json_array_foreach(warnings, index, value) {
    if (json_is_string(value))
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
  json_t *root = run->document = json_loads(text, JSON_REJECT_DUPLICATES, &error);
  if (!root)
    fatal("%s:%d: this is not a whole JSON report: %s", path, error.line, error.text);
  const char *format = json_text_at(root, "format");
  bool failed = format && strcmp(format, FAILURE_FORMAT) == 0;
  if (!failed && (!format || strcmp(format, REPORT_FORMAT) != 0))
    fatal("%s:%d: this is JSON, but not a papirts report", path, line_of(text, "\"format\""));
  if (whole_at(root, "version") == 0)
    refuse("version", "a number from 1 up");
  if (whole_at(root, "version") != REPORT_VERSION)
    fatal("%s:%d: this report has version %llu, and this papirts reads version %d; use a newer "
          "papirts",
          path, line_of(text, "\"version\""), (unsigned long long)whole_at(root, "version"),
          REPORT_VERSION);
  run->report.program.name = name_of(root, "program");
  if (failed)
    run->failure = text_at(root, "reason") ? text_at(root, "reason") : "no reason was recorded";
  else
    read_report(root, &run->report);
}

void stored_run_free(struct stored_run *run) {
  free(run->report.regions);
  free(run->report.profile);
  json_decref(run->document);
}
