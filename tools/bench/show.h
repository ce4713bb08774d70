/* Showing what a job found. */
#ifndef PAPIRTS_SHOW_H
#define PAPIRTS_SHOW_H

#include "bench/job.h"

/* The tables of results; for variants also the verdicts, and the picture if there is a path.
 * Returns whether the folder is free of failures. */
bool job_show(const struct job *job, const char *plot);

#endif
