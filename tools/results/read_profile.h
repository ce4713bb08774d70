/* The `profile` of a JSON report. */
#ifndef PAPIRTS_READ_PROFILE_H
#define PAPIRTS_READ_PROFILE_H

#include "protocol/profile.h"
#include "results/fields.h"

/* The caller frees, even if a field was refused. */
struct profile *read_profile(struct node object, bool simulated);

#endif
