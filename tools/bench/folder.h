/* The result folder: job.txt, and a file [VARIANT/]PROGRAM.REPEAT.PART.json for each run. */
#ifndef PAPIRTS_BENCH_FOLDER_H
#define PAPIRTS_BENCH_FOLDER_H

#include "bench/job.h"

/* Makes the folder ready for the job, or ends the command if it holds anything else's results.
 * With `fresh`, it deletes the results of the job that was there. */
void folder_open(const struct job *job, bool fresh);

/* These return a path, which the caller frees. */
char *folder_of_timed_runs(const struct job *job, const struct variant *variant);
char *folder_of_variant(const struct job *job, const struct variant *variant);
char *file_of_trial(const struct job *job, const struct trial *trial);

#endif
