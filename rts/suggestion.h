/* Finding the valid name that is nearest to a mistyped one. */
#ifndef PAPIRTS_SUGGESTION_H
#define PAPIRTS_SUGGESTION_H

#include <stddef.h>

enum { SUGGESTION_SIZE = 128 };

struct suggestion {
  const char *typed;
  char best[SUGGESTION_SIZE]; /* empty until a name has been considered */
  size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *name);

#endif
