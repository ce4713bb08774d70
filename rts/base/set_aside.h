/* Moving an earlier run's file to FILE.old, so that a run which writes none is not taken for it. */
#ifndef PAPIRTS_SET_ASIDE_H
#define PAPIRTS_SET_ASIDE_H

#include "base/file.h"

#include <limits.h>
#include <stddef.h>
#include <sys/types.h>

/* What it takes to undo that. It starts as zeros. */
struct set_aside {
  char path[PATH_MAX], old_path[PATH_MAX + sizeof SET_ASIDE_SUFFIX]; /* empty if nothing moved */
  void *displaced; /* the bytes of the FILE.old that was there before, or NULL */
  size_t displaced_size;
  mode_t displaced_mode;
};

/* Moves only an ordinary file that is not empty; of a link, its target. `undo` may be NULL. A
 * failure is told on stderr. */
void file_set_aside(const char *path, struct set_aside *undo);

/* For a run that never started: both files are as they were. */
void file_put_back(const struct set_aside *undo);

#endif
