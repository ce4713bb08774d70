/* The monitor's output files. Each replaces an earlier one only when it is whole. */
#ifndef PAPIRTS_MONITOR_FILES_H
#define PAPIRTS_MONITOR_FILES_H

#include "base/file.h"

#include <stdio.h>

struct output {
  FILE *stream;
  char path[PATH_MAX];
  struct replacement replacement;
};

/* Comes first: goes to the folder that relative names start from. */
void files_enter_folder(void);

/* These warn of a failure. `pattern` is as the user typed it. */
bool output_open(struct output *output, const char *pattern);
void output_close(struct output *output, bool keep);

/* Users' text as a JSON string, with its quotes. Allocated. */
char *quoted(const char *text);

#endif
