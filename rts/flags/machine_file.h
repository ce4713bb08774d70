/* The modelled machine as text: the file that papirts calibrate writes, and the one word in which a
 * launcher hands that file's values on. docs/time.md describes the file. */
#ifndef PAPIRTS_MACHINE_FILE_H
#define PAPIRTS_MACHINE_FILE_H

#include "protocol/simulator.h"

#include <stdbool.h>
#include <stddef.h>

/* What follows --papi-machine= starts with this if it is no file, but NAME=VALUE,... */
#define MACHINE_VALUES_PREFIX "values:"

enum { MACHINE_TEXT_SIZE = 8192, MACHINE_CPU_SIZE = 200 };

struct machine_description {
  char cpu[MACHINE_CPU_SIZE]; /* on which it was measured; may be empty */
  struct sim_cache caches[SIM_CACHE_LEVELS];
  struct sim_machine machine;
};

struct machine_description machine_generic(void);

/* A parameter's name as files and reports spell it, with hyphens. */
struct machine_key {
  char text[48];
} machine_key(int index);

/* What the text leaves out is as in `generic`. Both write into the text, and return false with the
 * cause in `error`, of REASON_SIZE. */
bool machine_parse_file(struct machine_description *description, char *text, char *error);
bool machine_parse_values(struct machine_description *description, char *text, char *error);

/* `text` is of MACHINE_TEXT_SIZE. The values are without their prefix. */
void machine_format_file(const struct machine_description *description, char *text);
void machine_format_values(const struct machine_description *description, char *text);

#endif
