/* Which options, variables and fields name a secret. */
#ifndef PAPIRTS_SECRET_NAMES_H
#define PAPIRTS_SECRET_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* The name may be written in any of the usual ways: --api-key, API_KEY, apiKey, -Dapi.key. */
bool name_is_secret(const char *name, size_t length);

/* Whether a value only turns something on or off, as in HAS_TOKEN=true. */
bool value_is_a_switch(const char *value, size_t length);

#endif
