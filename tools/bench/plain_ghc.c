/* Such a runtime cannot be asked for its settings. They follow from what it was seen to read. */
#include "bench/plain_ghc.h"

#include "base/paths.h"
#include "bench/rts_flags.h"
#include "flags/arguments.h"
#include "protocol/ghcrts.h"
#include "report/json_text.h"
#include "report/report.h"
#include "results/fields.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static GHashTable *tried; /* the keys of key_of */

static char *key_of(const struct trial *trial) {
  return g_strdup_printf("%p %p", (void *)trial->program->argv, (const void *)trial->variant);
}

bool plain_ghc_is_tried(const struct trial *trial) {
  g_autofree char *key = key_of(trial);
  return tried && g_hash_table_contains(tried, key);
}

bool plain_ghc_start_trying(const struct trial *trial, const json_t *report) {
  const char *host = json_text_at(json_object_get(report, "host"), "name");
  if (trial->timed || g_strcmp0(host, NO_HOST) != 0)
    return false;
  if (!tried)
    tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return g_hash_table_add(tried, key_of(trial));
}

static char **add_to_list(char **environment, const char *variable, const char *item) {
  const char *earlier = g_environ_getenv(environment, variable);
  g_autofree char *list =
      earlier && earlier[0] ? g_strjoin(":", earlier, item, NULL) : g_strdup(item);
  return g_environ_setenv(environment, variable, list, true);
}

char **plain_ghc_add_library(char **environment, FILE *receipt) {
  g_autofree char *library = g_build_filename(libexec_folder(), "libpapirts-ghcrts.so", NULL);
  g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), fileno(receipt));
  environment = add_to_list(environment, "LD_PRELOAD", library);
  /* AddressSanitizer would end a program in which anything is preloaded. */
  environment = add_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
  return g_environ_setenv(environment, RECEIPT_VARIABLE, path, true);
}

/* Under -rtsopts=none the runtime reads the flags, and only its warning shows that it ignores them.
 * So its stderr must be the one that we can read. */
static bool may_have_ignored_them(FILE *errors, const char *inode) {
  struct stat status;
  if (fstat(fileno(errors), &status) != 0 || status.st_ino != g_ascii_strtoull(inode, NULL, 10))
    return true;
  char *line = NULL;
  size_t room = 0;
  bool has_warned = false;
  for (rewind(errors); !has_warned && getline(&line, &room, errors) > 0;)
    has_warned = strstr(line, "Ignoring GHCRTS") != NULL;
  free(line);
  return has_warned;
}

void plain_ghc_note_settings(json_t *report, const char *flags, FILE *receipt, FILE *errors) {
  g_autofree char *word = NULL;
  size_t room = 0;
  if (getdelim(&word, &room, '\0', receipt) < 0 || may_have_ignored_them(errors, word))
    return;
  g_autoptr(GString) in_effect = g_string_new(flags);
  for (enum rts_place place = OUTSIDE_RTS; getdelim(&word, &room, '\0', receipt) > 0;)
    if (!arguments_pass_marker(word, &place) && place == INSIDE_RTS)
      g_string_append_printf(in_effect, " %s", word);
  json_t *settings = rts_flags_as_settings(in_effect->str);
  json_put(settings, PLAIN_GHC_SETTING, json_string("read"));
  json_put(json_object_get(report, "run"), "settings", settings);
}
