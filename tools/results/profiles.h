/* Profiles from several reports, put together. */
#ifndef PAPIRTS_PROFILES_H
#define PAPIRTS_PROFILES_H

#include "report/report.h"

#include <jansson.h>

/* Adds `next`, which may be NULL, to `sum`. If they differ in kind, the sum gets a reason. */
void profile_merge(struct profile *sum, const struct profile *next);

/* Adds one run to a program's entry, an object that starts empty:
 *   runs, basis, and problem if its runs cannot be compared with anything;
 *   is-cut, if some functions were too rare to be listed;
 *   phases: phase -> function -> [events, their variance from sampling], over all runs. */
void profiles_add_run(json_t *entry, const struct report *report);

#endif
