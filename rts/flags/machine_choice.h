/* From --papi-machine to the machine that it names. The flag only notes the name, so that a file is
 * read once, and not before it is known that the program may read it. */
#ifndef PAPIRTS_MACHINE_CHOICE_H
#define PAPIRTS_MACHINE_CHOICE_H

#include "flags/machine_file.h"
#include "flags/options.h"

#define MACHINE_FLAG "--papi-machine="

/* Whether the flag gives the path of a file. */
bool machine_is_from_named_file(const struct options *options);

/* Sets the options' machine, and those caches that --papi-cache left open. Returns false with the
 * cause in `error`, of REASON_SIZE. */
bool machine_load(struct options *options, char *error);

/* A flag for the loaded machine that needs no file, and so means the same later and in any folder.
 * `flag` is of MACHINE_TEXT_SIZE. False if no machine was named, and none is needed. */
bool machine_as_flag(const struct options *options, char *flag);

/* Where `host` is stored. `path` is of PATH_MAX. */
bool machine_host_path(char *path, char *error);

/* This CPU, as a machine file names it. `name` is of MACHINE_CPU_SIZE. */
void machine_host_cpu(char *name);

#endif
