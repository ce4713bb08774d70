/* Teaches base/secrets.h a job's secrets, and masks with it. */
#include "bench/privacy.h"

#include "base/secrets.h"
#include "report/json_text.h"
#include "results/masking.h"

#include <string.h>

/* Quotes are not heeded: what they keep from us, a shell in the command expands. */
static char **variables_in(const char *text) {
  g_autoptr(GRegex) reference = g_regex_new("\\$\\{?([A-Za-z_]\\w*)", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (g_regex_match(reference, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    if (g_getenv(name))
      g_strv_builder_add(names, name);
  }
  return g_strv_builder_end(names);
}

void privacy_append_variables(GString *bytes, const char *text) {
  g_auto(GStrv) names = variables_in(text);
  for (char **name = names; *name; name++)
    g_string_append_printf(bytes, "%s=%s%c", *name, g_getenv(*name), '\0');
}

/* Split, but not expanded. NULL if the command names no variable. */
static char **typed_words(const char *typed) {
  g_auto(GStrv) names = variables_in(typed);
  char **words = NULL;
  if (names[0] && !g_shell_parse_argv(typed, NULL, &words, NULL))
    words = g_strsplit(typed, " ", -1);
  return words;
}

static void learn_script(const char *script) {
  if (!script)
    return;
  secrets_learn(&own_secrets, (const char *[]){"-c", script, NULL});
  g_auto(GStrv) names = variables_in(script);
  for (char **name = names; *name; name++) {
    secrets_add(&own_secrets, g_getenv(*name));
    g_auto(GStrv) parts = g_strsplit_set(g_getenv(*name), " \t\n", -1); /* as a shell splits it */
    for (char **part = parts; *part; part++)
      secrets_add(&own_secrets, *part);
  }
}

void privacy_learn_program(const struct program *program) {
  learn_script(program->typed);
  secrets_learn(&own_secrets, (const char *const *)program->argv);
  /* ${NAME%.txt} and the like give only a part of the value. */
  bool cuts = g_regex_match_simple("\\$\\{\\w+[%#]", program->typed, G_REGEX_RAW, 0);
  for (char **word = program->argv; cuts && *word; word++)
    if (!strstr(program->typed, *word))
      secrets_add(&own_secrets, *word);
}

static void learn_variant(const struct job *job, struct variant *variant) {
  struct secrets secrets = {0};
  for (size_t i = 0; i < job->program_count; i++) {
    g_auto(GStrv) words = program_words(&job->programs[i], variant);
    secrets_learn(&secrets, (const char *const *)words);
    secrets_learn(&own_secrets, (const char *const *)words);
  }
  g_autofree char *name = secrets_masked_text(&secrets, variant->name);
  if (g_strcmp0(name, variant->name) != 0)
    variant->name = g_strdup_printf("variant-%td", variant - job->variants + 1);
  secrets_free(&secrets);
}

void privacy_learn_job(struct job *job) {
  const char *scripts[] = {job->prepare, job->cleanup, job->rts_flags, g_getenv("GHCRTS")};
  for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
    learn_script(scripts[i]);
  for (size_t i = 0; i < job->program_count; i++)
    privacy_learn_program(&job->programs[i]);
  for (size_t i = 0; i < job->variant_count; i++)
    learn_variant(job, &job->variants[i]);
}

char *privacy_masked(const char *text) {
  char *masked = secrets_masked_text(&own_secrets, text);
  return masked ? masked : g_strdup("");
}

char *privacy_name_of(const struct program *program) {
  g_auto(GStrv) typed = typed_words(program->typed);
  return privacy_masked(basename(typed ? typed[0] : program->argv[0]));
}

/* The executable's folder is left out, so that shards can come from other checkouts. */
static void mark_expanded(char mark[SECRET_MARK_SIZE], char **words) {
  g_autoptr(GString) bytes = g_string_new("");
  for (char **word = words; *word; word++) {
    g_string_append_printf(bytes, "%s%c", word == words ? basename(*word) : *word, '\0');
    privacy_append_variables(bytes, *word);
  }
  secret_mark_make(mark, bytes->str, bytes->len);
}

void privacy_mask_report(json_t *report, const struct trial *trial) {
  g_autofree char *command = with_value(trial->program->typed, trial->variant);
  g_auto(GStrv) typed = typed_words(command);
  g_auto(GStrv) expanded = program_words(trial->program, trial->variant);
  char mark[SECRET_MARK_SIZE];
  g_auto(GStrv) words =
      secrets_masked_words(&own_secrets, (const char *const *)(typed ? typed : expanded), mark);
  if (typed)
    mark_expanded(mark, expanded);
  json_t *program = json_object_get(report, "program"), *argv = json_array();
  for (char **word = words; word && *word; word++)
    json_array_append_new(argv, json_text(*word));
  json_put(program, "argv", argv);
  if (mark[0])
    json_put(program, "secrets", json_string(mark));
  document_mask_texts(report, &own_secrets);
}
