/* The warnings of many reports, each told once. */
#ifndef PAPIRTS_WARNINGS_H
#define PAPIRTS_WARNINGS_H

#include "results/results.h"

/* Calls `tell` with a sentence for each, up to a limit, and then with one that counts the rest. */
void warnings_tell(const struct results *sets, size_t set_count, void (*tell)(const char *text));

#endif
