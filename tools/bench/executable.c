/* Looks for GHC's runtime in executables. */
#include "bench/executable.h"

#include <glib.h>
#include <string.h>

static bool holds(GMappedFile *file, const char *text) {
  const char *bytes = g_mapped_file_get_contents(file);
  return bytes && memmem(bytes, g_mapped_file_get_length(file), text, strlen(text));
}

/* By a message of the static runtime, or the name of the shared one. Stripping leaves both. */
static bool is_haskell_program(const char *word) {
  g_autofree char *path = g_find_program_in_path(word);
  if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return false;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
  return file && (holds(file, "Ignoring GHCRTS") || holds(file, "libHSrts"));
}

bool names_haskell_program(const char *text) {
  bool found = strchr(text, ' ') && is_haskell_program(text); /* a path may hold spaces */
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  for (char **word = words; *word && !found; word++)
    found = is_haskell_program(*word);
  return found;
}
