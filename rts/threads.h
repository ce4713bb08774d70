/* Which threads are counted: giving each a record and open counters, and taking them back. */
#ifndef PAPIRTS_THREADS_H
#define PAPIRTS_THREADS_H

#include "ledger.h"

/* The ledger while counting is on, otherwise NULL. */
extern struct ledger *_Atomic active_ledger;

/* initial-exec, because the general model may allocate on first use. */
extern _Thread_local struct thread_record *own_record __attribute__((tls_model("initial-exec")));

/* Starts counting: the calling thread in init, and any others that exist as mutators. */
void threads_start(struct ledger *ledger);

/* Gives the calling thread a record. NULL past MAX_THREADS, or if counting is off. */
struct thread_record *threads_attach(void);

/* Ends counting and settles every account. Returns the ledger to the first caller only. */
struct ledger *threads_stop(void);

#endif
