/* A job's identity leaves out the number of repeats, so that it can be raised, and the executable's
 * folder, so that shards can come from other checkouts. What the commands turn out to run is no
 * part of it; see sameness.h. */
#include "bench/note.h"

#include "bench/named_files.h"

#include <string.h>

/* With its terminator, so that "ab", "c" differs from "a", "bc". */
static void add_text(GChecksum *checksum, const char *text) {
  text = text ? text : "";
  g_checksum_update(checksum, (const unsigned char *)text, (gssize)strlen(text) + 1);
}

static void add_program(GChecksum *checksum, const struct program *program) {
  add_text(checksum, program->name);
  for (char **word = program->argv; *word; word++)
    add_text(checksum, word == program->argv ? basename(*word) : *word);
  add_text(checksum, digest_of_file(program->input));
  add_text(checksum, digest_of_file(program->expected_output));
  add_text(checksum, program->varies ? "varies" : "");
}

char *identity_of(const struct job *job) {
  enum { DIGITS = 16 };
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  const char *settings[] = {job->simulated ? "simulated" : "measured", g_getenv("GHCRTS"),
                            job->rts_flags, job->prepare, job->cleanup};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
    add_text(checksum, settings[i]);
  for (size_t i = 0; i < job->part_count; i++)
    add_text(checksum, job->parts[i]);
  for (size_t i = 0; i < job->variant_count; i++) {
    add_text(checksum, job->variants[i].name);
    add_text(checksum, job->variants[i].value);
  }
  for (size_t i = 0; i < job->program_count; i++)
    add_program(checksum, &job->programs[i]);
  return g_strndup(g_checksum_get_string(checksum), DIGITS);
}

static void add_line(GString *note, const char *key, const char *value) {
  if (value && value[0])
    g_string_append_printf(note, "%s %s\n", key, value);
}

char *note_of(const struct job *job) {
  GString *note = g_string_new(NOTE_HEADING);
  add_line(note, job->simulated ? "simulated, job" : "measured, job", job->identity);
  for (size_t i = 0; i < job->part_count; i++)
    add_line(note, "flags", job->parts[i]);
  add_line(note, "GHCRTS", g_getenv("GHCRTS"));
  add_line(note, "rts", job->rts_flags);
  add_line(note, "prepare", job->prepare);
  add_line(note, "cleanup", job->cleanup);
  for (size_t i = 0; i < job->variant_count && job->variants[i].name[0]; i++)
    g_string_append_printf(note, "variant %s=%s\n", job->variants[i].name, job->variants[i].value);
  for (size_t i = 0; i < job->program_count; i++)
    g_string_append_printf(note, "program %s: %s\n", job->programs[i].name, job->programs[i].typed);
  return g_string_free(note, false);
}
