/* Writes the file of a run, and looks at one that is there. */
#include "bench/store.h"

#include "base/file.h"
#include "bench/folder.h"
#include "command.h"
#include "report/json_text.h"
#include "results/reader.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

enum stored_state store_state(const struct job *job, const struct trial *trial) {
  g_autofree char *file = file_of_trial(job, trial);
  json_auto_t *document = json_load_file(file, 0, NULL);
  if (!json_object_get(document, "phases"))
    return STORED_NOTHING;
  return stored_run_repeats(document) ? STORED_REPEATABLE : STORED_VARYING;
}

json_t *store_load(const struct job *job, const struct trial *trial) {
  g_autofree char *file = file_of_trial(job, trial);
  json_auto_t *document = json_load_file(file, 0, NULL);
  return json_object_get(document, "phases") ? json_incref(document) : NULL;
}

void store_save(const struct job *job, const struct trial *trial, const struct outcome *outcome) {
  json_auto_t *document = outcome->report;
  if (!document)
    document = json_pack("{ss si s{} so}", "format", FAILURE_FORMAT, "version", REPORT_VERSION,
                         "program", "reason", json_text(outcome->failure));
  json_put(json_object_get(document, "program"), "name", json_text(trial->program->name));
  json_put(document, "bench",
           json_pack("{so si si sb si}", "variant", json_text(trial->variant->name), "repeat",
                     (int)trial->repeat, "part", (int)trial->part + 1, "deterministic",
                     trial->deterministic, "programs", (int)job->program_count));
  g_autofree char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  g_autofree char *file = file_of_trial(job, trial);
  g_autofree char *folder = g_path_get_dirname(file);
  if (!text || g_mkdir_with_parents(folder, 0777) != 0 || !file_replace(file, text, strlen(text)))
    fatal("cannot write %s: %s", file, g_strerror(errno));
}
