/* Reads files and lists folders. */
#include "results/input.h"

#include "command.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static noreturn void refuse_size(const char *path) {
  fatal("%s is larger than %d MiB, which no report or log is", path, MAX_INPUT_MEBIBYTES);
}

int input_line_at(const char *text, const char *place) {
  int line = 1;
  for (; place && text < place; text++)
    line += *text == '\n';
  return line;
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
    fatal("%s:%d: this is not UTF-8 text; if it is UTF-16, convert it with iconv", path,
          input_line_at(text, text + strlen(text)));
  if (starts_with(text, BYTE_ORDER_MARK))
    memmove(text, text + 3, length - 2);
  return text;
}

/* A report's name may start with a dot, as its program's may. Under "._" and a file's name, macOS
 * keeps that file's attributes. */
static int is_listed(const struct dirent *entry) {
  static const char *const unlisted[] = {".", "..", JOB_NOTE};
  for (size_t i = 0; i < COUNT_OF(unlisted); i++)
    if (strcmp(entry->d_name, unlisted[i]) == 0)
      return false;
  return !starts_with(entry->d_name, "._");
}

bool input_visit(const char *path, void (*visit)(const char *file, void *context), void *context) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, is_listed, versionsort), left_out = 0;
  if (count < 0 && errno != ENOTDIR)
    fatal("cannot read %s: %s", path, strerror(errno));
  if (count < 0) {
    visit(path, context);
    return false;
  }
  char example[NAME_MAX + 1] = "";
  for (int i = 0; i < count; i++) {
    char *file = format_text("%s/%s", path, entries[i]->d_name);
    if (fnmatch("*.json", entries[i]->d_name, FNM_CASEFOLD) == 0)
      visit(file, context);
    else if (left_out++ == 0)
      TEXT_SET(example, "%s", entries[i]->d_name);
    free(file);
    free(entries[i]);
  }
  free(entries);
  if (left_out == count)
    fatal("%s holds no *.json file; if it has logs, or a folder for each variant, name those",
          path);
  if (left_out > 0)
    message("%s: only *.json is read, which leaves out %s%s", path, example,
            left_out > 1 ? " and more" : "");
  return true;
}
