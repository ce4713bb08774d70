/* Renames, and keeps the FILE.old that this displaces by mapping it: that takes no descriptor of
 * the program's, and leaves no third file behind after a crash. */
#include "base/set_aside.h"

#include "base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool has_content(const char *path, struct stat *status) {
  return lstat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_size > 0;
}

static void keep_displaced(struct set_aside *aside) {
  struct stat status;
  int descriptor =
      has_content(aside->old_path, &status) ? open(aside->old_path, O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return;
  void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  aside->displaced = bytes == MAP_FAILED ? NULL : bytes;
  aside->displaced_size = (size_t)status.st_size;
  aside->displaced_mode = status.st_mode & 0777;
}

void file_set_aside(const char *path, struct set_aside *undo) {
  struct set_aside aside = {0};
  struct stat status;
  if (!path[0] || file_names_a_descriptor(path) || !realpath(path, aside.path) ||
      !has_content(aside.path, &status))
    return;
  TEXT_SET(aside.old_path, "%s" SET_ASIDE_SUFFIX, aside.path);
  if (undo)
    keep_displaced(&aside);
  if (rename(aside.path, aside.old_path) == 0) {
    if (undo)
      *undo = aside;
  } else if (errno != ENOENT) { /* otherwise a run beside this one has just moved it */
    message("cannot move the earlier %s to %s (%s); it stays until this run replaces it", path,
            aside.old_path, strerror(errno));
  }
}

void file_put_back(const struct set_aside *undo) {
  if (undo->path[0] && access(undo->path, F_OK) != 0 && rename(undo->old_path, undo->path) == 0 &&
      undo->displaced && file_replace(undo->old_path, undo->displaced, undo->displaced_size))
    chmod(undo->old_path, undo->displaced_mode);
}
