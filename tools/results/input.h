/* Getting at users' files. Every failure here ends the command, naming the file. */
#ifndef PAPIRTS_INPUT_H
#define PAPIRTS_INPUT_H

#include <stdbool.h>

enum { MAX_INPUT_MEBIBYTES = 64 };

/* The file in which papirts bench describes the job that a folder holds. */
#define JOB_NOTE "job.txt"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The text of a file, without a byte-order mark. The caller frees. */
char *input_read(const char *path);

/* The number of the line that holds `place`; 1 if that is NULL. */
int input_line_at(const char *text, const char *place);

/* Calls `visit` for the path or, if it is a folder, for each *.json file in it, in order of name.
 * Returns whether it is a folder. */
bool input_visit(const char *path, void (*visit)(const char *file, void *context), void *context);

#endif
