/* Writing a file so that it is either whole or as it was. */
#ifndef PAPIRTS_FILE_H
#define PAPIRTS_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Such as /dev/stdout. */
bool file_names_a_descriptor(const char *path);

/* Both return false with errno set. A device, a pipe, or a name for an open descriptor such as
 * /dev/stdout is appended to instead of replaced. */
bool file_check_writable(const char *path);
bool file_replace(const char *path, const char *bytes, size_t length);

#endif
