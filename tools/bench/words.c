/* Splits with wordexp, because GLib's g_shell_parse_argv expands nothing. */
#include "bench/words.h"

#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>
#include <wordexp.h>

char **words_split(const char *text) {
  wordexp_t expanded;
  if (wordexp(text, &expanded, WRDE_NOCMD) != 0)
    return NULL;
  char **words = g_strdupv(expanded.we_wordv);
  wordfree(&expanded);
  return words;
}

char **words_split_in(const char *folder, const char *text) {
  int here = open(".", O_PATH | O_CLOEXEC);
  if (here < 0 || chdir(folder) != 0)
    fatal("cannot enter %s: %s", folder, g_strerror(errno));
  char **words = words_split(text);
  if (fchdir(here) != 0)
    fatal("cannot return from %s: %s", folder, g_strerror(errno));
  close(here);
  if (!words)
    fatal("\"%s\" is not a simple command; quote its special characters", text);
  return words;
}
