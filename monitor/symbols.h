/* Names for places: from an object's symbols, its DWARF, and its separate debug file. */
#ifndef PAPIRTS_MONITOR_SYMBOLS_H
#define PAPIRTS_MONITOR_SYMBOLS_H

#include "objects.h"

/* The function that covers the place; otherwise "[unknown in OBJECT]", and the result is false.
 * Outside Haskell code, `start` is set to its address, since static functions may share a name. */
bool symbols_name(const struct place *place, char *name, size_t size, uint64_t *start);

/* FILE:LINE, or empty. */
void symbols_source(const struct place *place, char *source, size_t size);

/* Whether GHC's code is in the object. */
bool symbols_have_haskell(struct object *object);

#endif
