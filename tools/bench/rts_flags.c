/* Our host for GHC hands the flags to the runtime, and then reports the settings in effect. */
#include "bench/rts_flags.h"

#include "base/message.h"
#include "results/fields.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* The settings that GHC takes as they are given, but for rounding to a step. */
static const struct setting {
  const char *flag;
  double step;
} settings[] = {{"-A", 4096}, {"-AL", 4096}, {"-O", 4096}, {"-M", 4096}, {"-H", 4096},
                {"-ki", 8},   {"-kc", 8},    {"-kb", 8},   {"-G", 1},    {"-N", 1},
                {"-qn", 1},   {"-qg", 1},    {"-c", 1},    {"-F", 0.001}};

/* As GHC reads it, where w stands for words. NAN if it is no number. */
static double number_in(const char *text) {
  if (!g_ascii_isdigit(text[0]) && text[0] != '.')
    return NAN;
  char *unit = NULL;
  double number = g_ascii_strtod(text, &unit);
  switch (g_ascii_tolower(*unit)) {
  case 'k':
    return ldexp(number, 10);
  case 'm':
    return ldexp(number, 20);
  case 'g':
    return ldexp(number, 30);
  case 'w':
    return number * sizeof(void *);
  default:
    return number;
  }
}

/* The last word that gives the flag, with a number or without; NULL if none does. */
static const char *last_word_for(char **words, const char *flag) {
  const char *last = NULL;
  for (; *words; words++)
    if (g_str_has_prefix(*words, flag) && !g_ascii_isalpha((*words)[strlen(flag)]))
      last = *words;
  return last;
}

json_t *rts_flags_as_settings(const char *flags) {
  json_t *given = json_object();
  g_auto(GStrv) words = g_strsplit_set(flags, " \t\n", -1);
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    const char *flag = settings[i].flag, *word = last_word_for(words, flag);
    if (!word)
      continue;
    double number = number_in(word + strlen(flag));
    char value[G_ASCII_DTOSTR_BUF_SIZE] = "";
    if (!isnan(number))
      g_ascii_formatd(value, sizeof value, "%.15g", number);
    json_object_set_new(given, flag, json_string(value));
  }
  return given;
}

bool rts_flags_took_effect(const char *flags, const json_t *report, char *failure) {
  g_autofree char *given = g_strstrip(g_strdup(flags));
  if (!given[0])
    return true;
  const json_t *in_effect = json_object_get(json_object_get(report, "run"), "settings");
  if (g_strcmp0(json_text_at(json_object_get(report, "host"), "name"), "ghc") != 0 &&
      !json_object_get(in_effect, PLAIN_GHC_SETTING))
    return FAIL(failure,
                "%s had no effect: the process that is counted must be a Haskell program that "
                "was linked with -rtsopts; unless papirts-ghc linked it, it must keep its stderr",
                given);
  g_auto(GStrv) words = g_strsplit_set(given, " \t\n", -1);
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    const char *flag = settings[i].flag, *word = last_word_for(words, flag);
    const char *value = json_text_at(in_effect, flag);
    double wanted = word ? number_in(word + strlen(flag)) : NAN;
    if (value && !isnan(wanted) && !(fabs(number_in(value) - wanted) < settings[i].step))
      return FAIL(failure,
                  "%s had no effect: the program ran with %s%s; take out what overrides it, such "
                  "as +RTS in the command",
                  word, flag, value);
  }
  return true;
}
