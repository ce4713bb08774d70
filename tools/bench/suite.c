/* Reads the programs of a suite. */
#include "bench/suite.h"

#include "bench/words.h"
#include "command.h"
#include "results/input.h"

#include <dirent.h>
#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DESCRIPTION_FILE "benchmark"

static bool is_either(const char *text, const char *one, const char *other) {
  return g_str_equal(text, one) || g_str_equal(text, other);
}

/* As in the shell, a comment starts at a # that begins a word and is not quoted. */
static char *without_comment(char *line) {
  char quote = '\0';
  bool starts_word = true;
  for (char *at = line; *at; at++) {
    if (*at == '#' && starts_word) {
      *at = '\0';
      break;
    }
    starts_word = !quote && g_ascii_isspace(*at);
    if (*at == '\\' && quote != '\'' && at[1])
      at++;
    else if (*at == quote)
      quote = '\0';
    else if (!quote && strchr("'\"", *at))
      quote = *at;
  }
  return g_strstrip(line);
}

/* Reads the lines KEY = VALUE. Returns the arguments for the size, which the caller frees. */
static char **read_description(struct program *program, const char *size) {
  g_autofree char *path = g_build_filename(program->folder, DESCRIPTION_FILE, NULL);
  g_autofree char *text = input_read(path);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  const char *arguments = NULL;
  for (int i = 0; lines[i]; i++) {
    char *value = without_comment(lines[i]);
    if (!value[0])
      continue;
    const char *key = g_strchomp(strsep(&value, "="));
    if (value)
      g_strchug(value);
    if (value && g_str_equal(key, size))
      arguments = value;
    else if (value && g_str_equal(key, "deterministic") && is_either(value, "yes", "no"))
      program->varies = g_str_equal(value, "no");
    else if (!value || !is_either(key, "fast", "normal"))
      fatal("%s:%d: expected fast = ARGUMENTS, normal = ARGUMENTS or deterministic = no", path,
            i + 1);
  }
  if (!arguments)
    fatal("%s has no line for the size %s", path, size);
  program->typed = g_strchomp(g_strconcat(program->name, " ", arguments, NULL));
  return words_split_in(program->folder, arguments);
}

/* The executable's path is made absolute, because the program runs in its own folder. */
static char **command_of(const char *folder, const char *name, char **arguments) {
  g_autofree char *here = getcwd(NULL, 0);
  if (!here)
    fatal("cannot find the current folder: %s", g_strerror(errno));
  g_autofree char *executable =
      g_build_filename(g_path_is_absolute(folder) ? "" : here, folder, name, NULL);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, executable);
  g_strv_builder_addv(words, (const char **)arguments);
  return g_strv_builder_end(words);
}

static void add_program(struct job *job, const struct suite *suite, const char *name) {
  struct program program = {.name = g_strdup(name),
                            .folder = g_build_filename(suite->folder, name, NULL)};
  g_auto(GStrv) arguments = read_description(&program, suite->size);
  program.argv =
      command_of(suite->executables ? suite->executables : program.folder, name, arguments);
  program.expected_output = g_strdup_printf(
      "%s/%s.%s", program.folder, name, g_str_equal(suite->size, "fast") ? "faststdout" : "stdout");
  if (access(program.expected_output, R_OK) != 0)
    fatal("cannot read %s: %s", program.expected_output, g_strerror(errno));
  program.input = g_strdup_printf("%s/%s.stdin", program.folder, name);
  if (!g_file_test(program.input, G_FILE_TEST_EXISTS))
    g_clear_pointer(&program.input, g_free);
  job_add_program(job, program);
}

/* A program that is left out would be missed by every gate. Editors add endings such as .txt. */
static void refuse_misnamed_description(const struct suite *suite, const char *name) {
  g_autofree char *folder = g_build_filename(suite->folder, name, NULL);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *file = NULL; entries && (file = g_dir_read_name(entries));) {
    g_autofree char *lowered = g_ascii_strdown(file, -1);
    if (is_either(lowered, DESCRIPTION_FILE, DESCRIPTION_FILE ".txt"))
      fatal("%s/%s is not read under that name; rename it to " DESCRIPTION_FILE, folder, file);
    if (g_str_has_suffix(lowered, ".faststdout"))
      message("%s is left out: it has %s, but no file named " DESCRIPTION_FILE, folder, file);
  }
}

static void add_all_programs(struct job *job, const struct suite *suite) {
  struct dirent **entries = NULL;
  int count = scandir(suite->folder, &entries, NULL, alphasort);
  if (count < 0)
    fatal("cannot read %s: %s", suite->folder, g_strerror(errno));
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    g_autofree char *description = g_build_filename(suite->folder, name, DESCRIPTION_FILE, NULL);
    bool is_inside = !is_either(name, ".", "..");
    if (is_inside && g_file_test(description, G_FILE_TEST_EXISTS))
      add_program(job, suite, name);
    else if (is_inside)
      refuse_misnamed_description(suite, name);
    free(entries[i]);
  }
  free(entries);
  if (job->program_count == 0)
    fatal("%s is no suite: none of its folders has a file named " DESCRIPTION_FILE, suite->folder);
}

void job_add_suite(struct job *job, const struct suite *suite, const char *only) {
  if (!only) {
    add_all_programs(job, suite);
    return;
  }
  if (!only[0])
    fatal("--only needs a name");
  g_auto(GStrv) names = g_strsplit(only, ",", -1);
  for (char **name = names; *name; name++)
    add_program(job, suite, *name);
}
