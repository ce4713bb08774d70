/* A job's programs and variants. */
#include "bench/job.h"

#include "command.h"
#include "flags/geometry.h"

#include <glib.h>
#include <string.h>

void job_add_program(struct job *job, struct program program) {
  for (size_t i = 0; i < job->program_count; i++)
    if (strcmp(job->programs[i].name, program.name) == 0)
      fatal(program.folder ? "--only names %s twice"
                           : "two commands are called %s; give each a --name",
            program.name);
  job->programs = g_renew(struct program, job->programs, job->program_count + 1);
  job->programs[job->program_count++] = program;
}

void job_add_variant(struct job *job, const char *name, const char *value) {
  for (size_t i = 0; i < job->variant_count; i++)
    if (strcmp(job->variants[i].name, name) == 0)
      fatal("two variants are called %s", name);
  if (job->variant_count == MAX_VARIANTS)
    fatal("a job has at most %d variants", MAX_VARIANTS);
  job->variants[job->variant_count++] = (struct variant){g_strdup(name), g_strdup(value)};
}

char *with_value(const char *text, const struct variant *variant) {
  GString *result = g_string_new(text);
  if (variant->name[0])
    g_string_replace(result, PLACEHOLDER, variant->value, 0);
  return g_string_free(result, false);
}

char *script_with_value(const char *script, const struct variant *variant) {
  bool is_plain = g_regex_match_simple("^[\\w./:=+,-]+\\z", variant->value, G_REGEX_RAW, 0);
  g_autofree char *word = is_plain ? g_strdup(variant->value) : g_shell_quote(variant->value);
  return with_value(script, &(struct variant){.name = variant->name, .value = word});
}

char **program_words(const struct program *program, const struct variant *variant) {
  char **words = g_new0(char *, g_strv_length(program->argv) + 1);
  for (size_t i = 0; program->argv[i]; i++)
    words[i] = with_value(program->argv[i], variant);
  return words;
}

double value_as_number(const char *value) {
  const char *rest = value;
  unsigned long long number = size_parse(&rest);
  return *rest ? 0 : (double)number;
}

bool job_has_sizes(const struct job *job) {
  for (size_t i = 0; i < job->variant_count; i++)
    if (value_as_number(job->variants[i].value) < 1024)
      return false;
  return true;
}
