/* What a job counts. */
#ifndef PAPIRTS_BENCH_EVENTS_H
#define PAPIRTS_BENCH_EVENTS_H

#include "bench/job.h"

/* Checks papirts's flags against this machine, and sets the job's parts, whether it is simulated,
 * and its main event unless that is given. With `spread`, each part fits the counters. */
void job_plan_events(struct job *job, const char *flags, bool spread);

#endif
