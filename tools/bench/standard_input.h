/* Keeps what papirts bench was given on its standard input, so that every run can read it. */
#ifndef PAPIRTS_BENCH_STANDARD_INPUT_H
#define PAPIRTS_BENCH_STANDARD_INPUT_H

#include <stdbool.h>

/* Runs each program once with the input at this path. False if one did not end in time. */
typedef bool input_trier(const char *path, const void *context);

/* A path from which to read it, or NULL if there is none. A pipe that has begun must not then be
 * silent for `timeout_seconds`. */
char *standard_input_keep(long timeout_seconds, input_trier *try_programs, const void *context);

/* Whether a pipe that was taken to be idle has brought input since. */
bool standard_input_came_late(void);

#endif
