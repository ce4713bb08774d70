/* Whether a restart would run a constructor of the program for a second time. */
#ifndef PAPIRTS_CONSTRUCTORS_H
#define PAPIRTS_CONSTRUCTORS_H

#include <stdbool.h>

/* The name of a loaded file that has constructors, or NULL. Those of the compiler's own libraries
 * and of ours do not count, since they change nothing outside the process. */
const char *file_with_constructors(bool with_executable);

#endif
