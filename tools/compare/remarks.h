/* What a reader should know about the two sides, beside their figures. */
#ifndef PAPIRTS_REMARKS_H
#define PAPIRTS_REMARKS_H

#include "compare/comparison.h"

/* Calls `tell` with a sentence for each remark, which names the programs that it is true of. */
void remarks_tell(const struct comparison *comparison, void (*tell)(const char *text));

#endif
