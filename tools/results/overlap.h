/* Tells whether the programs of a nofib log ran at once, as under make -j. A line of statistics
 * does not name its program, so the figures of such a log cannot be given to the right ones.
 *
 * Each function is told of one thing in the log, in order. It returns what shows an overlap, or
 * NULL; the text lasts until the next call. */
#ifndef PAPIRTS_OVERLAP_H
#define PAPIRTS_OVERLAP_H

#include <stdbool.h>

struct overlap;

struct overlap *overlap_new(void);
void overlap_free(struct overlap *overlap);

/* The program's name must last as long as the overlap. `is_timed` is for a step of the compiler,
 * which may print one line of statistics. */
const char *overlap_see_build(struct overlap *overlap, const char *program, bool is_timed);
void overlap_see_run(struct overlap *overlap, const char *program);

/* Make has given up a build, or a run has gone wrong. */
void overlap_see_failure(struct overlap *overlap);

/* The command that starts one run, from its "./" on. */
const char *overlap_see_command(struct overlap *overlap, const char *command);

const char *overlap_see_statistics(struct overlap *overlap, double bytes_allocated);

#endif
