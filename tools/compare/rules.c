/* Reads the gate's rules, and matches them to programs. */
#include "compare/rules.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void rules_init(struct rules *rules) {
  rules->limits = g_array_new(FALSE, FALSE, sizeof(struct rule));
  rules->statuses = g_array_new(FALSE, FALSE, sizeof(struct expected_status));
}

void rules_free(struct rules *rules) {
  g_array_unref(rules->limits);
  g_array_unref(rules->statuses);
}

/* The end of a rule is nothing, or @ and a pattern. */
static bool read_programs(const char *end, const char **programs) {
  *programs = end[0] ? end + 1 : NULL;
  return !end[0] || (end[0] == '@' && end[1]);
}

bool rules_add_limit(struct rules *rules, char *text) {
  /* The name of an event may hold a = too, so the one that counts is the last before the %. */
  char *equals = memrchr(text, '=', strcspn(text, "%")), *end = NULL;
  if (!equals || !memchr(text, ':', (size_t)(equals - text)))
    return false;
  double percent = strtod(equals + 1, &end);
  struct rule rule = {.metric = text, .threshold = percent / 100};
  if (end == equals + 1 || *end != '%' || !(percent >= 0 && percent < 1e9) ||
      !read_programs(end + 1, &rule.programs))
    return false;
  *equals = '\0';
  g_array_append_val(rules->limits, rule);
  return true;
}

bool rules_add_status(struct rules *rules, const char *text) {
  char *end = NULL;
  long status = strtol(text, &end, 10);
  struct expected_status expected = {.status = (int)status};
  if (end == text || status < 0 || status > 255 || !read_programs(end, &expected.programs))
    return false;
  g_array_append_val(rules->statuses, expected);
  return true;
}

/* A name such as "sort[1]" must match itself. */
bool pattern_matches_program(const char *pattern, const char *program) {
  return !pattern || strcmp(pattern, program) == 0 || fnmatch(pattern, program, FNM_NOESCAPE) == 0;
}

bool rule_applies(const struct rules *rules, const struct rule *rule, const char *program) {
  if (rule->programs)
    return pattern_matches_program(rule->programs, program);
  for (size_t i = 0; i < rules->limits->len; i++) {
    const struct rule *other = &g_array_index(rules->limits, struct rule, i);
    if (other->programs && strcmp(other->metric, rule->metric) == 0 &&
        pattern_matches_program(other->programs, program))
      return false;
  }
  return true;
}

bool rules_accept_status(const struct rules *rules, const char *program, int status) {
  for (size_t i = 0; i < rules->statuses->len; i++) {
    const struct expected_status *expected =
        &g_array_index(rules->statuses, struct expected_status, i);
    if (expected->status == status && pattern_matches_program(expected->programs, program))
      return true;
  }
  return status <= 0; /* an unknown status passes for 0 */
}
