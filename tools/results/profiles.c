/* Functions are matched by phase and name. */
#include "results/profiles.h"

#include "command.h"
#include "report/json_text.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *a, const void *b) {
  const struct profile_function *first = a, *second = b;
  int order = first->phase != second->phase ? (int)first->phase - (int)second->phase
                                            : strcmp(first->name, second->name);
  return order ? order : strcmp(first->object, second->object);
}

static int by_samples(const void *a, const void *b) {
  const struct profile_function *first = a, *second = b;
  return first->samples == second->samples  ? by_name(a, b)
         : first->samples > second->samples ? -1
                                            : 1;
}

void profile_merge(struct profile *sum, const struct profile *next) {
  static struct profile_function both[2 * PROFILE_FUNCTIONS];
  if (!next || next->reason[0] || strcmp(sum->event, next->event) != 0 ||
      sum->period != next->period || sum->in_user != next->in_user ||
      sum->in_kernel != next->in_kernel) {
    if (!sum->reason[0])
      TEXT_SET(sum->reason, "the reports were not all sampled, or not in the same way");
    return;
  }
  sum->lost += next->lost;
  sum->throttled += next->throttled;
  for (int phase = 0; phase < PHASE_COUNT; phase++)
    sum->samples[phase] += next->samples[phase];
  size_t count = sum->function_count + next->function_count, kept = 0;
  memcpy(both, sum->functions, sum->function_count * sizeof *both);
  memcpy(both + sum->function_count, next->functions, next->function_count * sizeof *both);
  qsort(both, count, sizeof *both, by_name);
  for (size_t i = 0; i < count; i++)
    if (kept > 0 && by_name(&both[kept - 1], &both[i]) == 0)
      both[kept - 1].samples += both[i].samples;
    else
      both[kept++] = both[i];
  qsort(both, kept, sizeof *both, by_samples);
  sum->function_count = kept < PROFILE_FUNCTIONS ? (uint32_t)kept : PROFILE_FUNCTIONS;
  memcpy(sum->functions, both, sum->function_count * sizeof *both);
}

static json_t *member(json_t *object, const char *key, json_t *(*make)(void)) {
  if (!json_object_get(object, key))
    json_object_set_new_nocheck(object, key, need(make()));
  return json_object_get(object, key);
}

static json_t *two_zeros(void) {
  return json_pack("[ff]", 0.0, 0.0);
}

static void increase(json_t *pair, size_t index, double amount) {
  json_t *number = json_array_get(pair, index);
  json_real_set(number, json_real_value(number) + amount);
}

void profiles_add_run(json_t *entry, const struct report *report) {
  const struct profile *profile = report->profile;
  char basis[REASON_SIZE];
  TEXT_SET(basis, "%s (%s)", profile->event,
           profile->simulated ? "simulated" : profile_domain(profile));
  const char *earlier = json_text_at(entry, "basis");
  const char *problem = profile->reason[0] ? profile->reason
                        : earlier && strcmp(earlier, basis) != 0
                            ? "its runs were not all sampled in the same way"
                        : profile->throttled > 0 || 100 * profile->lost > profile_total(profile)
                            ? "samples were lost or throttled; sample with a longer period"
                            : NULL;
  if (problem)
    json_put(entry, "problem", json_text(problem));
  json_put(entry, "basis", json_text(basis));
  json_put(entry, "runs", json_integer(json_integer_value(json_object_get(entry, "runs")) + 1));
  if (profile->function_count == PROFILE_FUNCTIONS)
    json_put(entry, "is-cut", json_true());
  bool is_split = report_is_split(report);
  for (uint32_t i = 0; i < profile->function_count; i++) {
    const struct profile_function *function = &profile->functions[i];
    json_t *phase = member(member(entry, "phases", json_object),
                           is_split ? phase_names[function->phase] : "total", json_object);
    json_t *pair = member(phase, function->name, two_zeros);
    double events = (double)function->samples * (double)profile->period;
    increase(pair, 0, events);
    increase(pair, 1, events * (double)profile->period);
  }
}
