/* A set of results: for each program and metric, the values of its repeats. A metric is
 * PHASE:EVENT. */
#ifndef PAPIRTS_RESULTS_H
#define PAPIRTS_RESULTS_H

#include "results/statistics.h"

#include <jansson.h>
#include <stdbool.h>

/* Jansson's objects serve as the tables: they hash, and keep their order. */
struct results {
  const char *label;
  json_t *programs;   /* name -> metric -> series */
  json_t *failures;   /* name -> why none of its figures can be used */
  json_t *first_runs; /* name -> "command" and "exit-status" of its first run, where known */
  const char *const *ignored_arguments; /* patterns for those that may differ; ends with NULL */
  json_t *hosts;                        /* name -> the host's name, if it is from a report */
  json_t *profiles;                     /* name -> what profiles_add_run makes */
  json_t *warnings;                     /* what warnings_add makes */
  size_t job_programs;   /* how many the folder would have if papirts bench had finished, or 0 */
  double cache_bytes[3]; /* simulated or real, of the last report; 0 if not known */
};

struct observation {
  double value;
  const char *basis;   /* how it was counted; values on different bases cannot be compared */
  bool repeatable;     /* one run is as good as many */
  const char *problem; /* or NULL; then there is no value */
  const char *caches;  /* those of the machine that measured it, or NULL */
  double resolution;   /* the step to which it was rounded, if that matters */
  bool scaled;
};

#define MIXED_CACHES "of several sizes"

/* The repeats of one metric of one program. */
struct series {
  struct sample sample;
  const char *basis, *problem;
  bool program_problem; /* the problem is the same for all its metrics */
  const char *caches;   /* MIXED_CACHES if its runs differ in them */
  double resolution;
  bool repeatable, scaled;
};

void results_init(struct results *results, const char *label);
void results_free(struct results *results);

/* The table or series under a key, made on first use. The key may be a name in any encoding. */
json_t *results_entry(json_t *table, const char *key);

void results_add(struct results *results, const char *program, const char *metric,
                 struct observation observation);
void results_add_failure(struct results *results, const char *program, const char *reason);

/* Runs of different commands are not repeats, so a second command costs the program its figures.
 * The `remedy` ends the sentence that says so. */
void results_add_command(struct results *results, const char *program, const char *command,
                         const char *remedy);

/* Nor are runs that exit with different statuses: some of them stopped early. */
void results_add_exit_status(struct results *results, const char *program, int status);

/* -1 if no report records it. */
int results_exit_status(const struct results *results, const char *program);

/* With a `problem` if the program is missing or failed, or the metric was not counted. */
struct series results_series(const struct results *results, const char *program,
                             const char *metric);

#endif
