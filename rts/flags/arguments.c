/* Finds the flags, with GHC's rules for +RTS, -RTS, --RTS and --. */
#include "flags/arguments.h"

#include "base/message.h"
#include "flags/flags.h"

#include <stdlib.h>
#include <string.h>

#define WHITE_SPACE " \t\n\r\f\v"

/* A flag where the runtime reads flags too: we take ours, and only take note of -s and help. */
static bool apply_shared(struct options *options, const char *word, char *error) {
  if (starts_with(word, "-s") || starts_with(word, "-S") || starts_with(word, "-t"))
    TEXT_SET(options->host_file, "%s", strcmp(word, "-sstderr") ? word + 2 : "");
  if (starts_with(word, "-s")) {
    options->summary = options->summary_on_host_stream = true;
    options->files[OUTPUT_SUMMARY][0] = '\0';
    return true;
  }
  if (flag_is_ours_alone(word) || strcmp(word, "-h") == 0 || strcmp(word, "-?") == 0)
    return flag_apply(options, word, error);
  return true;
}

static bool read_words(struct options *options, const char *words, bool shared, char *error) {
  while (*(words += strspn(words, WHITE_SPACE))) {
    char word[PATH_MAX + 64];
    size_t length = 0;
    for (; *words && !strchr(WHITE_SPACE, *words); words++) {
      if (!shared && words[0] == '\\' && words[1] && strchr("\\" WHITE_SPACE, words[1]))
        words++;
      if (length < sizeof word - 1) /* what is cut short is still too long for any flag */
        word[length++] = *words;
    }
    word[length] = '\0';
    if (!(shared ? apply_shared : flag_apply)(options, word, error))
      return false;
  }
  return true;
}

bool arguments_read_words(struct options *options, const char *words, char *error) {
  return read_words(options, words, false, error);
}

bool arguments_pass_marker(const char *word, enum rts_place *place) {
  if (*place == PAST_ALL_RTS)
    return false;
  if (strcmp(word, "--") == 0 || strcmp(word, "--RTS") == 0)
    *place = PAST_ALL_RTS;
  else if (strcmp(word, "+RTS") == 0 || strcmp(word, "-RTS") == 0)
    *place = word[0] == '+' ? INSIDE_RTS : OUTSIDE_RTS;
  else
    return false;
  return strcmp(word, "--") != 0;
}

static bool read_argv(struct options *options, const papirts_config *config, int argc,
                      char *const *argv, char **kept, char *error) {
  bool shared = config->options & PAPIRTS_SHARE_FLAGS;
  enum rts_place place = config->options & PAPIRTS_IGNORE_ARGUMENTS ? PAST_ALL_RTS : OUTSIDE_RTS;
  for (int i = 0; i < argc; i++) {
    const char *word = argv[i];
    bool keep = true;
    if (i > 0 && arguments_pass_marker(word, &place)) {
      keep = shared;
    } else if (place == INSIDE_RTS) {
      if (!(shared ? apply_shared : flag_apply)(options, word, error))
        return false;
      keep = shared && !flag_is_ours_alone(word);
    }
    if (keep && kept)
      *kept++ = argv[i];
  }
  if (kept)
    *kept = NULL;
  return true;
}

bool arguments_read(struct options *options, const papirts_config *config, int argc,
                    char *const *argv, char **kept, char *error) {
  if (config->flags &&
      !read_words(options, config->flags, config->options & PAPIRTS_SHARE_FLAGS, error))
    return false;
  const char *variable =
      config->options & PAPIRTS_IGNORE_ENVIRONMENT ? NULL : secure_getenv("PAPIRTS");
  char cause[REASON_SIZE];
  if (variable && !arguments_read_words(options, variable, cause))
    return FAIL(error, "in PAPIRTS: %s", cause);
  return read_argv(options, config, argc, argv, kept, error);
}
