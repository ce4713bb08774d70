/* GHC's symbols, as a Haskell programmer would write them. */
#ifndef PAPIRTS_MONITOR_HASKELL_NAMES_H
#define PAPIRTS_MONITOR_HASKELL_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* containerszm0zi6_DataziMapziInternal_insert_info is Data.Map.Internal.insert. False for any other
 * kind of symbol. */
bool haskell_name(const char *symbol, char *name, size_t size);

#endif
