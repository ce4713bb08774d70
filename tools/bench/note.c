/* Describes all that makes a job's results differ. The number of repeats is left out, so that it
 * can be raised. So is the executable's folder, so that shards can come from other checkouts. Notes
 * are compared as text: after any change here, stored folders can no longer be resumed. */
#include "bench/note.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The FNV-1a hash of a file's content; 0 if there is no such file. */
static uint64_t fingerprint(const char *path) {
  FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
  if (!file)
    return 0;
  uint64_t hash = 0xcbf29ce484222325;
  for (int byte = 0; (byte = getc_unlocked(file)) != EOF;)
    hash = (hash ^ (unsigned)byte) * 0x100000001b3;
  (void)fclose(file);
  return hash;
}

static void describe_command(GString *note, const struct program *program,
                             const struct variant *variant) {
  g_auto(GStrv) words = program_words(program, variant);
  g_autofree char *executable = g_find_program_in_path(words[0]);
  g_string_append_printf(note, "%s %s=%s: %s %016" PRIx64, program->name, variant->name,
                         variant->value, basename(words[0]), fingerprint(executable));
  for (char **argument = words + 1; *argument; argument++)
    g_string_append_printf(note, " [%s]", *argument);
  if (program->input)
    g_string_append_printf(note, " <%016" PRIx64, fingerprint(program->input));
  g_string_append_c(note, '\n');
}

char *note_of(const struct job *job) {
  GString *note = g_string_new(NOTE_HEADING);
  g_string_append_printf(note, "%s, GHCRTS %s\n", job->simulated ? "simulated" : "measured",
                         job->rts_flags);
  for (size_t part = 0; part < job->part_count; part++)
    g_string_append_printf(note, "flags %s\n", job->parts[part]);
  for (size_t variant = 0; variant < job->variant_count; variant++)
    for (size_t i = 0; i < job->program_count; i++)
      describe_command(note, &job->programs[i], &job->variants[variant]);
  for (size_t i = 0; i < job->program_count; i++) {
    const struct program *program = &job->programs[i];
    if (program->expected_output)
      g_string_append_printf(note, "%s prints %016" PRIx64 "%s\n", program->name,
                             fingerprint(program->expected_output),
                             program->deterministic ? "" : ", and varies");
  }
  return g_string_free(note, false);
}
