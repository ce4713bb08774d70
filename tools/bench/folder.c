/* Names the files of the result folder, and guards those that are not this job's. */
#include "bench/folder.h"

#include "base/file.h"
#include "bench/note.h"
#include "command.h"
#include "results/input.h"

#include <errno.h>
#include <fnmatch.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

/* Any name becomes one file's name that is not hidden: "../b" is "%2E.%2Fb". The caller frees. */
static char *escaped_for_file(const char *name) {
  GString *escaped = g_string_new("");
  for (const char *at = name; *at; at++)
    if (g_ascii_isalnum(*at) || strchr("_+-", *at) || (*at == '.' && at > name))
      g_string_append_c(escaped, *at);
    else
      g_string_append_printf(escaped, "%%%02X", (unsigned char)*at);
  return g_string_free(escaped, false);
}

char *folder_of_variant(const struct job *job, const struct variant *variant) {
  g_autofree char *name = escaped_for_file(variant->name);
  return g_build_filename(job->output, name, NULL);
}

char *folder_of_timed_runs(const struct job *job, const struct variant *variant) {
  g_autofree char *folder = folder_of_variant(job, variant);
  return g_build_filename(folder, "timed", NULL);
}

char *file_of_trial(const struct job *job, const struct trial *trial) {
  g_autofree char *folder = trial->timed ? folder_of_timed_runs(job, trial->variant)
                                         : folder_of_variant(job, trial->variant);
  g_autofree char *name = escaped_for_file(trial->program->name);
  return g_strdup_printf("%s/%s.%ld.%zu.json", folder, name, trial->repeat, trial->part + 1);
}

static bool is_named_as_a_run(const char *path) {
  return fnmatch("*.+([0-9]).+([0-9]).json", basename(path), FNM_EXTMATCH) == 0;
}

static bool has_note(const char *folder) {
  g_autofree char *note = g_build_filename(folder, JOB_NOTE, NULL);
  return g_file_test(note, G_FILE_TEST_EXISTS);
}

/* Adds the paths of the *.json files in a folder, and in those down to `depth` below it. A folder
 * with a note of its own is another job's, and a link leads out of ours, so neither is entered. */
static void find_json_files(const char *folder, int depth, // NOLINT(misc-no-recursion)
                            GPtrArray *paths) {
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    bool is_folder =
        g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    if (is_folder && depth > 0 && !has_note(path))
      find_json_files(path, depth - 1, paths);
    else if (!is_folder && fnmatch("*.json", name, FNM_CASEFOLD) == 0)
      g_ptr_array_add(paths, g_steal_pointer(&path));
  }
}

static void refuse_foreign_files(const struct job *job, const GPtrArray *json_files) {
  /* The note is looked for after the files, because a shard that started a moment ago writes it
   * before any result. */
  bool belongs_to_a_job = has_note(job->output);
  for (unsigned i = 0; i < json_files->len; i++)
    if (!belongs_to_a_job || !is_named_as_a_run(json_files->pdata[i]))
      fatal("%s holds *.json files that are not this job's; choose another --output", job->output);
  for (size_t i = 0; i < job->variant_count; i++) {
    g_autofree char *folder = folder_of_variant(job, &job->variants[i]);
    if (job->variants[i].name[0] && has_note(folder))
      fatal("%s holds another job; choose another --output", folder);
  }
}

/* For a job that does not resume an earlier one. */
static void take_over(const struct job *job, bool fresh) {
  if (access(job->output, R_OK) != 0 && errno != ENOENT)
    fatal("cannot read %s: %s", job->output, g_strerror(errno));
  g_autoptr(GPtrArray) json_files = g_ptr_array_new_with_free_func(g_free);
  find_json_files(job->output, 1, json_files);
  refuse_foreign_files(job, json_files);
  for (unsigned i = 0; fresh && i < json_files->len; i++)
    if (unlink(json_files->pdata[i]) != 0)
      fatal("cannot delete %s: %s", (char *)json_files->pdata[i], g_strerror(errno));
}

void folder_open(const struct job *job, bool fresh) {
  g_autofree char *path = g_build_filename(job->output, JOB_NOTE, NULL);
  g_autofree char *note = note_of(job);
  g_autofree char *earlier = has_note(job->output) ? input_read(path) : NULL;
  if (earlier && !g_str_has_prefix(earlier, NOTE_HEADING))
    fatal("%s was not written by papirts bench; choose another --output", path);
  if (fresh || !earlier)
    take_over(job, fresh);
  else if (strcmp(earlier, note) != 0)
    fatal("%s holds the results of other flags, commands or executables, or of other input or "
          "expected output (see its job.txt); choose another --output, or give --fresh to delete "
          "them",
          job->output);

  for (size_t i = 0; i < job->variant_count; i++) {
    g_autofree char *folder = folder_of_variant(job, &job->variants[i]);
    if (g_mkdir_with_parents(folder, 0777) != 0)
      fatal("cannot make the folder %s: %s", folder, g_strerror(errno));
  }
  if (!file_replace(path, note, strlen(note)))
    fatal("cannot write %s: %s", path, g_strerror(errno));
}
