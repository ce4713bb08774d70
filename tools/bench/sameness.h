/* Whether two runs were of the same code and files, by what their reports say. */
#ifndef PAPIRTS_BENCH_SAMENESS_H
#define PAPIRTS_BENCH_SAMENESS_H

#include <jansson.h>
#include <stdbool.h>

/* The path of an executable, library or named file that differs between the runs, or NULL. The
 * text belongs to `one`. */
const char *differing_file(const json_t *one, const json_t *other);

/* Without that, no difference in it could show. */
bool executable_is_known(const json_t *report);

#endif
