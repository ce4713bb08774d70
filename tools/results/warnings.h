/* The warnings of many reports, each told once. */
#ifndef PAPIRTS_WARNINGS_H
#define PAPIRTS_WARNINGS_H

#include "report/report.h"
#include "results/results.h"

void warnings_add(struct results *results, const struct report *report);

/* Calls `tell` with a sentence for each, up to a limit, and then with one that counts the rest. */
void warnings_tell(const struct results *sets, size_t set_count, void (*tell)(const char *text));

#endif
