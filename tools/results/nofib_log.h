/* The log of a stock nofib run. */
#ifndef PAPIRTS_NOFIB_LOG_H
#define PAPIRTS_NOFIB_LOG_H

#include "results/results.h"

/* Cuts up `text`, which was read from `path`. An error begins with the path and the line. */
bool nofib_log_read(struct results *results, const char *path, char *text, GError **error);

#endif
