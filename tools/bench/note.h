/* What tells one job from another, and job.txt, which says so in the result folder. */
#ifndef PAPIRTS_BENCH_NOTE_H
#define PAPIRTS_BENCH_NOTE_H

#include "bench/job.h"

/* How every note begins. */
#define NOTE_HEADING "papirts bench: "

/* Two jobs have the same identity if they ask for the same runs. The caller frees. */
char *identity_of(const struct job *job);

/* For people, but it holds the job's identity. The caller frees. */
char *note_of(const struct job *job);

#endif
