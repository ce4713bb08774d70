/* The result folder: job.txt, and a file [VARIANT/]PROGRAM.REPEAT.PART.json for each run. */
#ifndef PAPIRTS_BENCH_FOLDER_H
#define PAPIRTS_BENCH_FOLDER_H

#include "bench/job.h"

#include <glib.h>
#include <stdnoreturn.h>

/* Makes the folder ready for the job, or ends the command if it holds anything else's results.
 * Unless the job resumes, the earlier job is set aside, where papirts compare does not look. */
void folder_open(const struct job *job);

/* Ends the command, since the stored runs cannot be used. */
noreturn void folder_refuse(const struct job *job, const char *cause);

/* For when the job is whole: deletes what it has replaced. */
void folder_finish(const struct job *job);

/* The paths of the stored runs and failures, timed ones too. The caller frees. */
GPtrArray *files_of_program(const struct job *job, const struct program *program,
                            const struct variant *variant);

/* These return a path, which the caller frees. */
char *folder_of_variant(const struct job *job, const struct variant *variant);
char *file_of_trial(const struct job *job, const struct trial *trial);

#endif
