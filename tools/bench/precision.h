/* Whether the runs of one program, in one variant, are enough. */
#ifndef PAPIRTS_BENCH_PRECISION_H
#define PAPIRTS_BENCH_PRECISION_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Starts as all zeros. */
struct precision {
  GHashTable *spreads; /* by PHASE:EVENT */
  bool may_vary;       /* so that runs which tie have only been lucky */
};

void precision_add(struct precision *precision, const json_t *report);
void precision_free(struct precision *precision);

/* Whether every count was the same in all runs, to a few events, and nothing suggests that this was
 * luck. */
bool precision_is_exact(const struct precision *precision);

/* The metric whose 95% interval is furthest from narrow; NULL if all are narrow. `percent` gets
 * half that interval. */
const char *precision_widest(const struct precision *precision, double *percent);

#endif
