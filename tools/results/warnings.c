/* Warnings that differ only in their figures count as one, and the first stands for the others. */
#include "results/warnings.h"

#include "command.h"
#include "report/json_text.h"

#include <ctype.h>
#include <stdlib.h>

enum { WARNINGS_SHOWN = 8 };

/* An entry has the text, and the names of the programs as keys. */
void warnings_add(struct results *results, const struct report *report) {
  for (size_t i = 0; i < report->warning_count; i++) {
    char key[REASON_SIZE] = "", *end = key;
    for (const char *at = report->warnings[i]; *at; at++)
      if (!isdigit((unsigned char)*at))
        *end++ = *at;
    json_t *entry = results_entry(results->warnings, key);
    if (!json_object_get(entry, "text"))
      json_put(entry, "text", json_text(report->warnings[i]));
    json_put(results_entry(entry, "programs"), report->program.name, json_true());
  }
}

static json_t *gather(const struct results *sets, size_t set_count) {
  json_t *all = need(json_object()), *entry = NULL;
  const char *key = NULL;
  for (size_t set = 0; set < set_count; set++)
    json_object_foreach(sets[set].warnings, key, entry) {
      json_t *joint = results_entry(all, key);
      json_object_update(results_entry(joint, "programs"), json_object_get(entry, "programs"));
      json_object_update_missing(joint, entry);
    }
  return all;
}

void warnings_tell(const struct results *sets, size_t set_count, void (*tell)(const char *text)) {
  json_t *all = gather(sets, set_count), *entry = NULL;
  const char *key = NULL;
  char text[2 * REASON_SIZE];
  size_t count = 0;
  json_object_foreach(all, key, entry) {
    if (count++ >= WARNINGS_SHOWN)
      continue;
    json_t *programs = json_object_get(entry, "programs");
    TEXT_SET(text, "Warning for %.200s", json_object_iter_key(json_object_iter(programs)));
    if (json_object_size(programs) > 1)
      TEXT_APPEND(text, " and %zu more", json_object_size(programs) - 1);
    TEXT_APPEND(text, ": %s.", json_text_at(entry, "text"));
    tell(text);
  }
  if (count > WARNINGS_SHOWN) {
    TEXT_SET(text, "The reports have %zu more warning(s); papirts report shows those of each.",
             count - WARNINGS_SHOWN);
    tell(text);
  }
  json_decref(all);
}
