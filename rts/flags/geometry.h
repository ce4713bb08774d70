/* The simulated cache geometry, as --papi-cache spells it. */
#ifndef PAPIRTS_GEOMETRY_H
#define PAPIRTS_GEOMETRY_H

#include "protocol/simulator.h"

#include <stdbool.h>

#define DEFAULT_GEOMETRY "l1=32k:8,l2=1m:16,llc=8m:16,line=64"

extern const char *const cache_level_names[SIM_CACHE_LEVELS];

/* Changes the parts that `text` names, or nothing and gives the cause in `error`. */
bool geometry_parse(struct sim_cache caches[SIM_CACHE_LEVELS], const char *text, char *error);

bool geometry_check(const struct sim_cache caches[SIM_CACHE_LEVELS], char *error);

/* Reads digits and an optional k, m or g (powers of 1024), and moves *text past them. Returns 0 if
 * there is no such size. */
unsigned long long size_parse(const char **text);

#endif
