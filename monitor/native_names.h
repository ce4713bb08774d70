/* libpfm's names for native events, which are PAPI's too. */
#ifndef PAPIRTS_MONITOR_NATIVE_NAMES_H
#define PAPIRTS_MONITOR_NATIVE_NAMES_H

#include <stdbool.h>

struct perf_event_attr;

/* Sets the type and the three config fields, or gives the cause in `reason`. */
bool native_encode(const char *name, struct perf_event_attr *attributes, char *reason);

#endif
