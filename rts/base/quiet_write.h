/* Writing from inside someone else's program: a broken pipe or a file size limit gives an error,
 * never a signal. */
#ifndef PAPIRTS_QUIET_WRITE_H
#define PAPIRTS_QUIET_WRITE_H

#include <stdbool.h>
#include <stdio.h>

/* Writes all of it, or returns false with errno set. */
bool quiet_write(int descriptor, const char *bytes, size_t length);

/* The same, after what the stream has buffered. */
bool quiet_write_stream(FILE *stream, const char *bytes, size_t length);

#endif
