/* Finding the valid name that is nearest to a mistyped one. */
#ifndef PAPIRTS_SUGGESTION_H
#define PAPIRTS_SUGGESTION_H

#include <stddef.h>

enum { SUGGESTION_SIZE = 128 };

struct suggestion {
  const char *typed;
  char best[SUGGESTION_SIZE]; /* empty until a name has been considered */
  size_t score;               /* of the best; lower is nearer */
  char hint[SUGGESTION_SIZE + 20];
};

void suggestion_consider(struct suggestion *suggestion, const char *name);

/* " (did you mean BEST?)", or nothing if even the best is no likely slip. */
const char *suggestion_hint(struct suggestion *suggestion);

#endif
