/* The files that a command reads, as far as its words name them: scripts and inputs. A report says
 * which executables ran, but knows nothing of these. */
#ifndef PAPIRTS_BENCH_NAMED_FILES_H
#define PAPIRTS_BENCH_NAMED_FILES_H

#include "bench/job.h"

#include <glib.h>
#include <jansson.h>

/* Before a run: the files that exist of those that its command and --prepare name. */
GHashTable *named_files_find(const struct job *job, const struct trial *trial);

/* After it: a list of the `path` and `id` of each that the run left alone. The rest are outputs. */
json_t *named_files_unchanged(GHashTable *files);

/* A digest of a regular file's content, which lasts as long as the command; "" for anything else.
 */
const char *digest_of_file(const char *path);

#endif
