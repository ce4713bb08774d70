/* Fills a set of results from files. */
#ifndef PAPIRTS_LOADING_H
#define PAPIRTS_LOADING_H

#include "results/results.h"

/* Adds a report, a nofib log, or a folder of reports. */
bool results_load(struct results *results, const char *path, GError **error);

#endif
