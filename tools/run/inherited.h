/* The descriptors that the launcher was started with, which are meant for the program. */
#ifndef PAPIRTS_INHERITED_H
#define PAPIRTS_INHERITED_H

#include <stdbool.h>

/* Closes them, so that a pipe ends when the program closes it. Keeps stderr, and those that are
 * needed. */
void inherited_let_go(bool (*is_needed)(int descriptor));

#endif
