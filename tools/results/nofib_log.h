/* The log of a stock nofib run. */
#ifndef PAPIRTS_NOFIB_LOG_H
#define PAPIRTS_NOFIB_LOG_H

#include "results/results.h"

/* Cuts up `text`. On failure `error` begins with the number of the line. */
bool nofib_log_read(struct results *results, char *text, char *error);

#endif
