/* The text of job.txt, which keeps one job from resuming the runs of another. */
#ifndef PAPIRTS_BENCH_NOTE_H
#define PAPIRTS_BENCH_NOTE_H

#include "bench/job.h"

/* How every note begins. */
#define NOTE_HEADING "papirts bench: "

/* Two jobs have the same note if their runs can stand side by side. The caller frees. */
char *note_of(const struct job *job);

#endif
