/* Writes beside the file, then renames. */
#include "base/file.h"

#include "base/message.h"
#include "base/quiet_write.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_names_a_descriptor(const char *path) {
  return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
         starts_with(path, "/proc/");
}

static bool is_a_stream(const char *path) {
  struct stat status;
  return file_names_a_descriptor(path) ||
         (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* The path with its links resolved. For a file that does not exist yet, those of its folder. */
static void resolve(const char *path, char *resolved) {
  if (realpath(path, resolved))
    return;
  char folder[PATH_MAX];
  const char *name = basename(path);
  TEXT_SET(folder, "%.*s.", (int)(name - path), path);
  if (realpath(folder, resolved))
    text_append(resolved, PATH_MAX, "/%s", name);
  else
    text_set(resolved, PATH_MAX, "%s", path);
}

bool files_collide(const char *first, const char *second) {
  if (is_a_stream(first) && is_a_stream(second))
    return false;
  char one[PATH_MAX], other[PATH_MAX];
  resolve(first, one);
  resolve(second, other);
  return strcmp(one, other) == 0;
}

/* Not on the stack, because a thread with a very small one may be the one that exits. */
static struct replacement at_once;

int file_begin(struct replacement *replacement, const char *path) {
  replacement->temporary[0] = '\0';
  if (is_a_stream(path)) /* without blocking, or a pipe with no reader would hold up the program */
    return open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (exists && S_ISDIR(status.st_mode))
    errno = EISDIR;
  if (exists ? S_ISDIR(status.st_mode) || access(path, W_OK) != 0 : errno != ENOENT)
    return -1;
  if (!realpath(path, replacement->target))
    TEXT_SET(replacement->target, "%s", path);
  int folder_length = (int)(basename(replacement->target) - replacement->target);

  /* Processes on other machines may share the folder and our pid. */
  int descriptor = -1;
  errno = EEXIST;
  for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < 1000; attempt++) {
    TEXT_SET(replacement->temporary, "%.*s.papirts-%d-%d.tmp", folder_length, replacement->target,
             getpid(), attempt);
    descriptor = open(replacement->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  if (descriptor >= 0 && exists)
    fchmod(descriptor, status.st_mode & 0777);
  return descriptor;
}

bool file_end(const struct replacement *replacement, bool keep) {
  if (!replacement->temporary[0] ||
      (keep && rename(replacement->temporary, replacement->target) == 0))
    return keep;
  int error = errno;
  unlink(replacement->temporary);
  errno = error;
  return false;
}

bool file_check_writable(const char *path) {
  if (is_a_stream(path)) /* an inherited descriptor needs no permission of ours */
    return access(path, file_names_a_descriptor(path) ? F_OK : W_OK) == 0;
  int descriptor = file_begin(&at_once, path);
  if (descriptor < 0)
    return false;
  close(descriptor);
  file_end(&at_once, false);
  return true;
}

static bool write_and_close(int descriptor, const char *bytes, size_t length) {
  if (quiet_write(descriptor, bytes, length))
    return close(descriptor) == 0;
  int error = errno;
  close(descriptor);
  errno = error;
  return false;
}

bool file_replace(const char *path, const char *bytes, size_t length) {
  /* Opened anew, these would have a position of their own, and the program would write over us. */
  if (strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/stderr") == 0)
    return quiet_write_stream(strcmp(path, "/dev/stdout") == 0 ? stdout : stderr, bytes, length);
  if (starts_with(path, "/dev/fd/"))
    return quiet_write((int)strtol(basename(path), NULL, 10), bytes, length);
  int descriptor = file_begin(&at_once, path);
  return descriptor >= 0 && file_end(&at_once, write_and_close(descriptor, bytes, length));
}
