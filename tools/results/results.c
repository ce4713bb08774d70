/* Collects the figures of many runs. */
#include "results/results.h"

#include "command.h"
#include "report/json_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void results_init(struct results *results, const char *label) {
  *results = (struct results){.label = label,
                              .programs = need(json_object()),
                              .failures = need(json_object()),
                              .first_runs = need(json_object()),
                              .warnings = need(json_object()),
                              .hosts = need(json_object()),
                              .profiles = need(json_object())};
}

void results_free(struct results *results) {
  json_decref(results->programs);
  json_decref(results->failures);
  json_decref(results->first_runs);
  json_decref(results->warnings);
  json_decref(results->hosts);
  json_decref(results->profiles);
}

json_t *results_entry(json_t *table, const char *key) {
  json_t *valid = need(json_text(key));
  json_t *found = json_object_get(table, json_string_value(valid));
  if (!found)
    json_put(table, key, found = need(json_object()));
  json_decref(valid);
  return found;
}

void results_add(struct results *results, const char *program, const char *metric,
                 struct observation observation) {
  json_t *series = results_entry(results_entry(results->programs, program), metric);
  const char *basis = json_text_at(series, "basis");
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
  if (observation.scaled)
    json_object_set(series, "scaled", json_true());
  if (observation.resolution > 0)
    json_put(series, "resolution", json_real(observation.resolution));
  const char *caches = json_text_at(series, "caches");
  if (observation.caches && (!caches || strcmp(caches, observation.caches) != 0))
    json_put(series, "caches", json_text(caches ? MIXED_CACHES : observation.caches));
  json_array_append_new(json_object_get(series, "values"), json_real(observation.value));
}

void results_add_failure(struct results *results, const char *program, const char *reason) {
  char *text = format_text("it failed: %s", reason);
  results_entry(results->programs, program);
  json_put(results->failures, program, json_text(text));
  free(text);
}

/* Enough of a long command to show where it parts from another. The caller frees. */
static char *excerpt(const char *command, const char *other) {
  enum { BEFORE = 60, MOST = 140 };
  size_t same = 0, start = 0;
  while (command[same] && command[same] == other[same])
    same++;
  while (start + BEFORE < same || (command[start] & 0xc0) == 0x80)
    start++;
  char *text = format_text("%s%s", start ? "..." : "", command + start);
  text_shorten(text, MOST);
  return text;
}

void results_add_command(struct results *results, const char *program, const char *command,
                         const char *remedy) {
  json_t *entry = results_entry(results->first_runs, program), *valid = need(json_text(command));
  const char *first = json_text_at(entry, "command"), *next = json_string_value(valid);
  if (!first) {
    json_object_set(entry, "command", valid);
  } else if (strcmp(first, next) != 0 && !json_object_get(results->failures, program)) {
    char problem[REASON_SIZE], *one = excerpt(first, next), *other = excerpt(next, first);
    TEXT_SET(problem, "its runs are of different commands, \"%s\" and \"%s\"; %s", one, other,
             remedy);
    json_put(results->failures, program, json_text(problem));
    free(one);
    free(other);
  }
  json_decref(valid);
}

void results_add_exit_status(struct results *results, const char *program, int status) {
  json_t *entry = results_entry(results->first_runs, program);
  const json_t *first = json_object_get(entry, "exit-status");
  if (!first) {
    json_put(entry, "exit-status", json_integer(status));
  } else if (json_integer_value(first) != status && !json_object_get(results->failures, program)) {
    char problem[REASON_SIZE];
    TEXT_SET(problem, "one of its runs exited with %d, and another with %d",
             (int)json_integer_value(first), status);
    json_put(results->failures, program, json_text(problem));
  }
}

int results_exit_status(const struct results *results, const char *program) {
  const json_t *status =
      json_object_get(json_object_get(results->first_runs, program), "exit-status");
  return status ? (int)json_integer_value(status) : -1;
}

/* A kind of collection that some runs lack counts as 0 in those. */
static void add_runs_without_kind(struct sample *sample, const json_t *metrics,
                                  const char *metric) {
  if (!starts_with(metric, "gc.") || sample->size == 0)
    return;
  char *whole = format_text("gc%s", strchrnul(metric, ':'));
  size_t runs = json_array_size(json_object_get(json_object_get(metrics, whole), "values"));
  while (sample->size < runs)
    sample_add(sample, 0);
  free(whole);
}

static struct sample sample_of(const json_t *stored) {
  struct sample sample = {0};
  const json_t *values = json_object_get(stored, "values");
  for (size_t i = 0; i < json_array_size(values); i++)
    sample_add(&sample, json_real_value(json_array_get(values, i)));
  return sample;
}

/* Whether runs that were expected to repeat did different work, as when a program reads the clock.
 * Those that do repeat still differ by a few instructions. */
static bool work_varies(const json_t *metrics) {
  static const char *const measures[] = {"total:instructions", "total:bytes-allocated"};
  for (size_t i = 0; i < COUNT_OF(measures); i++) {
    struct sample work = sample_of(json_object_get(metrics, measures[i]));
    if (work.size > 1 && sqrt(work.squares / (double)(work.size - 1)) > 1e-4 * work.mean)
      return true;
  }
  return false;
}

struct series results_series(const struct results *results, const char *program,
                             const char *metric) {
  const json_t *metrics = json_object_get(results->programs, program),
               *stored = json_object_get(metrics, metric);
  struct series series = {.sample = sample_of(stored),
                          .basis = json_text_at(stored, "basis"),
                          .repeatable = !json_object_get(stored, "varies"),
                          .scaled = json_object_get(stored, "scaled") != NULL,
                          .caches = json_text_at(stored, "caches"),
                          .resolution = json_real_value(json_object_get(stored, "resolution")),
                          .problem = json_text_at(results->failures, program)};
  series.program_problem = series.problem || !metrics;
  if (!series.problem)
    series.problem = !metrics  ? "the program is missing"
                     : !stored ? "it was not counted"
                               : json_text_at(stored, "problem");
  add_runs_without_kind(&series.sample, metrics, metric);
  if (!series.repeatable || series.sample.squares > 0 || work_varies(metrics))
    sample_allow_for_ties(&series.sample, fmax(1, series.resolution));
  return series;
}
