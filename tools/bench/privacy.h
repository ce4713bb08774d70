/* Keeps secrets out of what a job stores and says. The value of any variable that a command names
 * counts as one: the user wrote $NAME, and not the value. See docs/secrets.md. */
#ifndef PAPIRTS_BENCH_PRIVACY_H
#define PAPIRTS_BENCH_PRIVACY_H

#include "bench/job.h"

#include <glib.h>
#include <jansson.h>

/* From then on, the secrets of the program, or of all the job, are masked. The second also renames
 * a variant whose name is a secret, since that would name a folder. */
void privacy_learn_program(const struct program *program);
void privacy_learn_job(struct job *job);

/* The caller frees these. The second is the last part of the program's first word, as typed. */
char *privacy_masked(const char *text);
char *privacy_name_of(const struct program *program);

/* Appends NAME=VALUE and a NUL for each variable that the text names and that is set. */
void privacy_append_variables(GString *bytes, const char *text);

/* Gives a fresh report its arguments as they were typed, and masks its texts. */
void privacy_mask_report(json_t *report, const struct trial *trial);

#endif
