/* Reads files and lists folders. */
#include "results/input.h"

#include "command.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static noreturn void refuse_size(const char *path) {
  fatal("%s is larger than %d MiB, which no report or log is", path, MAX_INPUT_MEBIBYTES);
}

char *input_read(const char *path) {
  const size_t limit = (size_t)MAX_INPUT_MEBIBYTES << 20;
  struct stat status;
  FILE *file = fopen(path, "re");
  if (!file || fstat(fileno(file), &status) != 0)
    fatal("cannot read %s: %s", path, strerror(errno));
  if ((size_t)status.st_size > limit)
    refuse_size(path);
  size_t room = S_ISREG(status.st_mode) ? (size_t)status.st_size : limit; /* a pipe has no size */
  char *text = need(malloc(room + 2));
  size_t length = fread(text, 1, room + 1, file);
  if (ferror(file))
    fatal("cannot read %s: %s", path, strerror(errno));
  if (length > limit)
    refuse_size(path);
  (void)fclose(file);
  text[length] = '\0';
  if (strlen(text) != length)
    fatal("%s:1: this is not UTF-8 text; if it is UTF-16, convert it with iconv", path);
  if (starts_with(text, "\xef\xbb\xbf"))
    memmove(text, text + 3, length - 2);
  return text;
}

static int is_result(const struct dirent *entry) {
  return fnmatch("*.json", entry->d_name, FNM_PERIOD) == 0;
}

void input_visit(const char *path, void (*visit)(const char *file, void *context), void *context) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, is_result, versionsort);
  if (count < 0 && errno != ENOTDIR)
    fatal("cannot read %s: %s", path, strerror(errno));
  if (count == 0)
    fatal("%s holds no *.json file; if it has a folder for each variant, name those", path);
  if (count < 0)
    visit(path, context);
  for (int i = 0; i < count; i++) {
    char *file = format_text("%s/%s", path, entries[i]->d_name);
    visit(file, context);
    free(file);
    free(entries[i]);
  }
  free(entries);
}
