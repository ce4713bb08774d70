/* Finds executables, and looks for GHC's runtime in them. */
#include "bench/executable.h"

#include "command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_executable(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *executable_find(const char *word) {
  if (strchr(word, '/') || !getenv("PATH"))
    return is_executable(word) ? format_text("%s", word) : NULL;
  char *folders = format_text("%s", getenv("PATH")), *found = NULL;
  for (char *rest = folders, *folder = NULL; !found && (folder = strsep(&rest, ":"));) {
    char *path = format_text("%s/%s", folder[0] ? folder : ".", word);
    if (is_executable(path))
      found = path;
    else
      free(path);
  }
  free(folders);
  return found;
}

/* A message of the static runtime, or the name of the shared one. Stripping leaves both. */
static bool holds_ghcs_runtime(const char *path) {
  static const char *const marks[] = {"Ignoring GHCRTS", "libHSrts"};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (bytes == MAP_FAILED)
    return false;
  bool found = false;
  for (size_t i = 0; !found && i < COUNT_OF(marks); i++)
    found = memmem(bytes, size, marks[i], strlen(marks[i]));
  munmap(bytes, size);
  return found;
}

static bool is_haskell_program(const char *word) {
  char *path = executable_find(word);
  bool found = path && holds_ghcs_runtime(path);
  free(path);
  return found;
}

bool names_haskell_program(const char *text) {
  bool found = is_haskell_program(text);
  char *words = format_text("%s", text);
  for (char *rest = strchr(words, ' ') ? words : NULL; !found && rest;)
    found = is_haskell_program(strsep(&rest, " "));
  free(words);
  return found;
}
