/* Tells the arguments that decide a program's work from those that only direct its reports. */
#include "results/command_line.h"

#include "base/known_secrets.h"
#include "flags/arguments.h"
#include "flags/flags.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

static bool only_reports(const char *flag) {
  static const char *const prefixes[] = {"-s", "-S", "-t", "-ol", "-po", "--machine-readable"};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(flag, prefixes[i]))
      return true;
  return flag_is_ours_alone(flag);
}

static bool matches_any(const char *word, const char *const *patterns) {
  while (patterns && *patterns && fnmatch(*patterns, word, FNM_NOESCAPE) != 0)
    patterns++;
  return patterns && *patterns;
}

char *command_line_of_work(const char *const *argv, const char *const *ignored) {
  GString *line = g_string_new("");
  bool after_flag = false;
  for (enum rts_place place = OUTSIDE_RTS; *argv; argv++) {
    const char *word = *argv;
    if (arguments_pass_marker(word, &place) || (place == INSIDE_RTS && only_reports(word)) ||
        matches_any(word, ignored))
      continue;
    bool is_flag = place == INSIDE_RTS;
    if (line->len > 0)
      g_string_append_c(line, ' ');
    if (is_flag != after_flag)
      g_string_append(line, is_flag ? "+RTS " : "-RTS ");
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append(line, !word[0] || strpbrk(word, " \t\n'\"\\") ? quoted : word);
    after_flag = is_flag;
  }
  return g_string_free(line, FALSE);
}

bool command_line_ignores_secrets(const char *const *argv, const char *const *ignored) {
  bool has_any = false;
  for (; *argv; argv++) {
    if (!strstr(*argv, SECRET_MASK))
      continue;
    if (!matches_any(*argv, ignored))
      return false;
    has_any = true;
  }
  return has_any;
}
