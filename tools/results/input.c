/* Reads files and lists folders. */
#include "results/input.h"

#include "base/set_aside.h"
#include "command.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool cannot_read(const char *path, GError **error) {
  return INPUT_FAIL(error, INPUT_UNREADABLE, "cannot read %s: %s", path, g_strerror(errno));
}

int input_mark_length(const char *text) {
  static const char mark[] = "\xef\xbb\xbf";
  return g_str_has_prefix(text, mark) ? (int)strlen(mark) : 0;
}

int input_line_at(const char *text, const char *place) {
  int line = 1;
  for (; place && text < place; text++)
    line += *text == '\n';
  return line;
}

/* g_file_get_contents has no limit, and would fill the memory from an endless pipe. */
static bool read_text(const char *path, GString *text, GError **error) {
  const size_t limit = (size_t)MAX_INPUT_MEBIBYTES << 20;
  FILE *file = fopen(path, "re");
  if (!file)
    return cannot_read(path, error);
  char block[BUFSIZ];
  while (text->len <= limit && !feof(file) && !ferror(file))
    g_string_append_len(text, block, (gssize)fread(block, 1, sizeof block, file));
  bool was_read = !ferror(file) || cannot_read(path, error);
  (void)fclose(file);
  if (!was_read)
    return false;
  if (text->len > limit)
    return INPUT_FAIL(error, INPUT_TOO_LARGE, "%s is larger than %d MiB, which no report or log is",
                      path, MAX_INPUT_MEBIBYTES);
  const char *zero = memchr(text->str, '\0', text->len);
  if (zero)
    return INPUT_FAIL(error, INPUT_FOREIGN,
                      "%s:%d: this is not UTF-8 text; if it is UTF-16, convert it with iconv", path,
                      input_line_at(text->str, zero));
  g_string_erase(text, 0, input_mark_length(text->str));
  return true;
}

char *input_try_read(const char *path, GError **error) {
  GString *text = g_string_new("");
  bool failed = !read_text(path, text, error);
  return g_string_free(text, failed);
}

bool input_is_ordinary(const char *path, GError **error) {
  struct stat status;
  if (stat(path, &status) != 0)
    return errno == ENOENT && g_file_test(path, G_FILE_TEST_IS_SYMLINK)
               ? INPUT_FAIL(error, INPUT_UNREADABLE, "cannot read %s: it is a link to nothing",
                            path)
               : cannot_read(path, error);
  if (S_ISREG(status.st_mode))
    return true;
  const char *kind = S_ISDIR(status.st_mode)    ? "a folder"
                     : S_ISFIFO(status.st_mode) ? "a named pipe (FIFO)"
                     : S_ISSOCK(status.st_mode) ? "a socket"
                                                : "a device";
  return INPUT_FAIL(error, INPUT_UNREADABLE, "cannot read %s: it is %s, not a regular file", path,
                    kind);
}

char *input_read(const char *path) {
  GError *error = NULL;
  char *text = input_is_ordinary(path, &error) ? input_try_read(path, &error) : NULL;
  if (error)
    fatal("%s", error->message);
  return text;
}

/* A report's name may start with a dot, as its program's may. Under "._" and a file's name, macOS
 * keeps that file's attributes. */
static int is_listed(const struct dirent *entry) {
  static const char *const unlisted[] = {
      ".", "..", JOB_NOTE, REPLACED_FOLDER, TIMED_FOLDER, TIMED_INSIDE_FOLDER, NULL};
  return !g_strv_contains(unlisted, entry->d_name) && !g_str_has_prefix(entry->d_name, "._") &&
         !g_str_has_suffix(entry->d_name, SET_ASIDE_SUFFIX);
}

bool input_visit(const char *path, input_visitor *visit, void *context, GError **error) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, is_listed, versionsort), left_out = 0;
  if (count < 0)
    return errno == ENOTDIR ? visit(path, context, error) : cannot_read(path, error);
  bool sound = true;
  g_autofree char *example = NULL;
  for (int i = 0; i < count; i++) {
    g_autofree char *file = g_strconcat(path, "/", entries[i]->d_name, NULL);
    if (fnmatch("*.json", entries[i]->d_name, FNM_CASEFOLD) == 0)
      sound = sound && input_is_ordinary(file, error) && visit(file, context, error);
    else if (left_out++ == 0)
      example = g_strdup(entries[i]->d_name);
    free(entries[i]);
  }
  free(entries);
  if (left_out == count)
    return INPUT_FAIL(
        error, INPUT_FOREIGN,
        "%s holds no *.json file; if it has logs, or a folder for each variant, name those", path);
  if (sound && left_out > 0)
    message("%s: only *.json is read, which leaves out %s%s", path, example,
            left_out > 1 ? " and more" : "");
  return sound;
}
