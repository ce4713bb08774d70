/* What a phase switch itself adds to each event. */
#ifndef PAPIRTS_FOOTPRINT_H
#define PAPIRTS_FOOTPRINT_H

#include "ledger/ledger.h"

/* Fills in the ledger's switch costs. Call it on the first thread, while that is in init. */
void footprint_measure(struct ledger *ledger);

#endif
