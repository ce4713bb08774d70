/* What a command line says about the work that a run did. */
#ifndef PAPIRTS_COMMAND_LINE_H
#define PAPIRTS_COMMAND_LINE_H

#include <stdbool.h>

/* The command as a shell would take it, without the words that match one of the `ignored` patterns
 * or only say what to count and where to write it. Both lists end with NULL, and the second may be
 * NULL. The caller frees. */
char *command_line_of_work(const char *const *argv, const char *const *ignored);

/* Whether some words hold a masked value, and each of those matches an `ignored` pattern. */
bool command_line_ignores_secrets(const char *const *argv, const char *const *ignored);

#endif
