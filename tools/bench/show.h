/* Showing what a job found. */
#ifndef PAPIRTS_SHOW_H
#define PAPIRTS_SHOW_H

#include "bench/job.h"
#include "results/results.h"

enum { SHOWN_PHASES = 3 };
extern const char *const shown_phases[SHOWN_PHASES];

struct series series_of(const struct results *set, const struct program *program, const char *phase,
                        const char *event);

/* What follows an event's name: " (simulated)", " (scaled)" or nothing. There is a set for each
 * variant. */
const char *quality_of(const struct job *job, const struct results *sets, const char *event);

/* The tables of results; for variants also the verdicts, and the picture if there is a path.
 * Returns whether the folder is free of failures. */
bool job_show(const struct job *job, const char *plot);

#endif
