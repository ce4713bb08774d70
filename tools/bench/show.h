/* What the table of a job's results shares with its picture. It holds while job_show runs. */
#ifndef PAPIRTS_SHOW_H
#define PAPIRTS_SHOW_H

#include "bench/job.h"
#include "results/results.h"

enum { SHOWN_PHASES = 3 };
extern const char *const shown_phases[SHOWN_PHASES];

struct series series_of(size_t variant, const struct program *program, const char *phase,
                        const char *event);

/* What follows an event's name: " (simulated)", " (scaled)" or nothing. */
const char *quality_of(const struct job *job, const char *event);

/* The variant with the least total, or -1. */
int best_variant(const struct job *job, const struct program *program);

/* The table of results; for a sweep also the picture, if there is a path. Returns whether the
 * folder is free of failures. */
bool job_show(const struct job *job, const char *plot);

void plot_variants(const struct job *job, const double *cache_bytes, const char *path);

#endif
