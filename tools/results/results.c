/* Collects the figures of many runs. */
#include "results/results.h"

#include "command.h"
#include "report/json_text.h"
#include "results/input.h"
#include "results/nofib_log.h"
#include "results/reader.h"

#include <stdlib.h>
#include <string.h>

void results_init(struct results *results, const char *label) {
  *results = (struct results){
      .label = label, .programs = need(json_object()), .failures = need(json_object())};
}

void results_free(struct results *results) {
  json_decref(results->programs);
  json_decref(results->failures);
}

/* The table or series under a key, made on first use. The key may be a name in any encoding. */
static json_t *entry(json_t *table, const char *key) {
  json_t *valid = need(json_text(key));
  json_t *found = json_object_get(table, json_string_value(valid));
  if (!found)
    json_put(table, key, found = need(json_object()));
  json_decref(valid);
  return found;
}

static const char *text_in(const json_t *series, const char *key) {
  return json_string_value(json_object_get(series, key));
}

void results_add(struct results *results, const char *program, const char *metric,
                 struct observation observation) {
  json_t *series = entry(entry(results->programs, program), metric);
  const char *basis = text_in(series, "basis");
  if (!observation.problem && basis && strcmp(basis, observation.basis) != 0)
    observation.problem = "its runs were not all counted in the same way";
  if (observation.problem) {
    json_put(series, "problem", json_text(observation.problem));
    return;
  }
  if (!basis) {
    json_put(series, "basis", json_text(observation.basis));
    json_put(series, "values", json_array());
  }
  if (!observation.repeatable)
    json_object_set(series, "varies", json_true());
  json_array_append_new(json_object_get(series, "values"), json_real(observation.value));
}

void results_add_failure(struct results *results, const char *program, const char *reason) {
  char *text = format_text("it failed: %s", reason);
  entry(results->programs, program);
  json_put(results->failures, program, json_text(text));
  free(text);
}

struct series results_series(const struct results *results, const char *program,
                             const char *metric) {
  const json_t *metrics = json_object_get(results->programs, program),
               *stored = json_object_get(metrics, metric);
  struct series series = {.basis = text_in(stored, "basis"),
                          .repeatable = !json_object_get(stored, "varies"),
                          .problem = text_in(results->failures, program)};
  if (!series.problem)
    series.problem = !metrics  ? "the program is missing"
                     : !stored ? "it was not counted"
                               : text_in(stored, "problem");
  size_t index = 0;
  json_t *value = NULL, *values = json_object_get(stored, "values");
  json_array_foreach(values, index, value)
    sample_add(&series.sample, json_real_value(value));
  return series;
}

static void describe_basis(const struct report *report, const struct report_event *event,
                           char *basis) {
  text_set(basis, REASON_SIZE, "%s", report->simulated ? "simulated with caches of" : "measured");
  for (int level = 0; report->simulated && level < SIM_CACHE_LEVELS; level++) {
    const struct sim_cache *cache = &report->simulated_caches[level];
    text_append(basis, REASON_SIZE, " %llu:%llu:%llu", cache->bytes, cache->ways,
                cache->line_bytes);
  }
  const char *traits[] = {event->unit, event->domain, event->caveat};
  for (size_t i = 0; !report->simulated && i < COUNT_OF(traits); i++)
    if (traits[i])
      text_append(basis, REASON_SIZE, ", %s", traits[i]);
}

static void add_account(struct results *results, const struct report *report, const char *phase,
                        const struct report_account *account) {
  char metric[256], basis[REASON_SIZE], problem[2 * REASON_SIZE];
  for (size_t i = 0; i < report->event_count; i++) {
    const struct report_event *event = &report->events[i];
    bool sound = event->status != STATUS_PARTIAL && event->status != STATUS_UNAVAILABLE;
    TEXT_SET(metric, "%s:%s", phase, event->name);
    TEXT_SET(problem, "it is %s%s%s",
             sound ? "not known in this phase" : status_names[event->status], sound ? "" : ": ",
             sound ? "" : event->reason);
    describe_basis(report, event, basis);
    results_add(results, report->program.name, metric,
                (struct observation){(double)account->counts[i].value, basis, report->simulated,
                                     sound && account->counts[i].known ? NULL : problem});
  }
}

static void add_figure(struct results *results, const struct report *report, const char *metric,
                       uint64_t value) {
  results_add(results, report->program.name, metric,
              (struct observation){(double)value, "", report->simulated, NULL});
}

static void add_report(struct results *results, const struct report *report) {
  if (report->bytes_allocated > 0)
    add_figure(results, report, "total:bytes-allocated", report->bytes_allocated);
  if (strcmp(report->host.name, NO_HOST) != 0) {
    add_figure(results, report, "gc:collections", report->phases[PHASE_GC].entries);
    for (size_t phase = 0; phase < PHASE_OTHER; phase++)
      add_account(results, report, phase_names[phase], &report->phases[phase]);
  }
  for (size_t kind = 0; kind < MAX_KINDS && report->kind_names[kind]; kind++) {
    char phase[64];
    TEXT_SET(phase, "gc.%s", report->kind_names[kind]);
    add_account(results, report, phase, &report->kinds[kind]);
  }
  add_account(results, report, "total", &report->total);
  for (int level = 0; level < SIM_CACHE_LEVELS; level++)
    results->cache_bytes[level] = (double)(report->simulated ? report->simulated_caches[level].bytes
                                                             : report->machine.cache_bytes[level]);
}

static void load_file(const char *path, void *results) {
  static struct stored_run run;
  char error[REASON_SIZE], *text = input_read(path);
  const char *extension = strrchr(path, '.');
  if (text[strspn(text, " \t\r\n")] == '{' || (extension && strcmp(extension, ".json") == 0)) {
    stored_run_parse(&run, path, text);
    if (run.failure)
      results_add_failure(results, run.report.program.name, run.failure);
    else
      add_report(results, &run.report);
    stored_run_free(&run);
  } else if (!nofib_log_read(results, text, error)) {
    fatal("%s:%s", path, error);
  }
  free(text);
}

void results_load(struct results *results, const char *path) {
  input_visit(path, load_file, results);
}
