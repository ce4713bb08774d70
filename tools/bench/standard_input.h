/* Keeps what papirts bench was given on its standard input, so that every run can read it. */
#ifndef PAPIRTS_BENCH_STANDARD_INPUT_H
#define PAPIRTS_BENCH_STANDARD_INPUT_H

#include <stdbool.h>

/* A path from which to read it, or NULL if there is none. A pipe that has begun must not then be
 * silent for `timeout_seconds`. */
char *standard_input_keep(long timeout_seconds);

/* Whether a pipe that was taken to be idle has brought input since. */
bool standard_input_came_late(void);

#endif
