/* Threads that call no hook: finding them, and giving them a phase by their names. Both functions
 * need the table's lock. */
#ifndef PAPIRTS_ADOPTION_H
#define PAPIRTS_ADOPTION_H

#include "ledger.h"

/* Counts the live threads whose names start with `prefix`. Returns how many there are. */
int adoption_take(struct ledger *ledger, const char *prefix, papirts_phase phase, bool whole_life);

/* Before a held record is read: moves it to the phase that its name stands for, if any. */
void adoption_apply_rules(const struct ledger *ledger, struct thread_record *record);

#endif
