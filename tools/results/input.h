/* Getting at users' files. Every failure here ends the command, naming the file. */
#ifndef PAPIRTS_INPUT_H
#define PAPIRTS_INPUT_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_INPUT_MEBIBYTES = 64 };

/* The text of a file, without a byte-order mark. The caller frees. */
char *input_read(const char *path);

/* Calls `visit` for the path or, if it is a folder, for each *.json file in it, in order of name.
 */
void input_visit(const char *path, void (*visit)(const char *file, void *context), void *context);

#endif
