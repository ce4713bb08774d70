/* The file of --papi-trace, written as the entries arrive. Without that flag these do nothing. */
#ifndef PAPIRTS_MONITOR_TRACE_H
#define PAPIRTS_MONITOR_TRACE_H

#include "threads.h"

void trace_begin(uint64_t time);
void trace_take(const struct journal_entry *entry);

/* Entries were dropped, so no slice that is open can be trusted. */
void trace_lose_track(void);

/* Every thread must come here before the end. */
void trace_forget(struct thread *thread);
void trace_end(bool keep);

#endif
