/* What papirts bench is to run: every program, in every variant, for every part of the events, so
 * many times. */
#ifndef PAPIRTS_JOB_H
#define PAPIRTS_JOB_H

#include "flags/options.h"

/* In a command, in --programs and in --rts, this stands for the variant's value. */
#define PLACEHOLDER "%v"

enum { MAX_VARIANTS = 64 };

struct program {
  char *name;
  char **argv;
  char *folder, *input, *expected_output; /* each may be NULL */
  bool deterministic;
};

struct variant {
  const char *name; /* empty for the only one of a plain job */
  const char *value;
};

struct job {
  size_t program_count, variant_count, part_count;
  struct program *programs;
  struct variant variants[MAX_VARIANTS];
  char *parts[MAX_EVENTS]; /* papirts's flags for each */
  const char *rts_flags, *output;
  bool simulated, repeats_given;
  long repeats, warm_ups, timeout_seconds, shard, shards;
  const char *swept; /* the flag, which may be empty; NULL without a sweep */
  char *main_event;
};

/* These end the command on bad input. */
void job_add_suite(struct job *job, const char *suite, const char *executables, const char *size,
                   const char *only);
void job_add_command(struct job *job, const char *command, const char *name);
void job_add_variant(struct job *job, const char *name, const char *value);
void job_add_sweep(struct job *job, char *sweep);
void job_plan_events(struct job *job, const char *flags, bool spread);

/* The caller frees. */
char *with_value(const char *text, const struct variant *variant);

/* A sweep's value as a number: 64k is 65536. 0 if it is none. */
double value_as_number(const char *value);

/* Whether every variant's value is a size, of 1k or more. */
bool job_has_sizes(const struct job *job);

/* The result folder. */
void folder_open(const struct job *job, bool fresh);
char *folder_of_variant(const struct job *job, const struct variant *variant);
char *escaped_for_file(const char *name);

/* Does the runs that the folder lacks. Returns how many failed. */
size_t job_run(const struct job *job);

/* The table of results; for a sweep also the picture, if there is a path. Returns whether
 * the folder is free of failures. */
bool job_show(const struct job *job, const char *plot);

#endif
