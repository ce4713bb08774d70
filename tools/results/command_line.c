/* Tells the arguments that decide a program's work from those that only direct its reports. */
#include "results/command_line.h"

#include "command.h"
#include "flags/arguments.h"
#include "flags/flags.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static bool only_reports(const char *flag) {
  static const char *const prefixes[] = {"-s", "-S", "-t", "-ol", "-po", "--machine-readable"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (starts_with(flag, prefixes[i]))
      return true;
  return flag_is_ours_alone(flag);
}

static bool matches_any(const char *word, const char *const *patterns) {
  while (patterns && *patterns && fnmatch(*patterns, word, FNM_NOESCAPE) != 0)
    patterns++;
  return patterns && *patterns;
}

static void write_quoted(FILE *stream, const char *word) {
  const char *quote = !word[0] || strpbrk(word, " \t\n'\"\\") ? "'" : "";
  (void)fputs(quote, stream);
  for (; *word; word++)
    (void)fputs(*word == '\'' ? "'\\''" : (char[]){*word, '\0'}, stream);
  (void)fputs(quote, stream);
}

char *command_line_of_work(const char *const *argv, const char *const *ignored) {
  char *text = NULL;
  size_t length = 0, words = 0;
  FILE *stream = need(open_memstream(&text, &length));
  bool wrote_flag = false;
  for (enum rts_place place = OUTSIDE_RTS; *argv; argv++) {
    if (arguments_pass_marker(*argv, &place) || (place == INSIDE_RTS && only_reports(*argv)) ||
        matches_any(*argv, ignored))
      continue;
    bool is_flag = place == INSIDE_RTS;
    (void)fprintf(stream, "%s%s", words++ ? " " : "",
                  is_flag == wrote_flag ? ""
                  : is_flag             ? "+RTS "
                                        : "-RTS ");
    write_quoted(stream, *argv);
    wrote_flag = is_flag;
  }
  (void)fclose(stream);
  return need(text);
}

const char *command_line_setting(const char *const *argv, const char *flag) {
  const char *found = NULL;
  size_t length = strlen(flag);
  for (enum rts_place place = OUTSIDE_RTS; *argv; argv++)
    if (!arguments_pass_marker(*argv, &place) && place == INSIDE_RTS && starts_with(*argv, flag) &&
        (flag[length - 1] == '=' || !isalpha((unsigned char)(*argv)[length]))) /* -AL is not -A */
      found = *argv;
  return found;
}
