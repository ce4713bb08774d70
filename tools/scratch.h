/* Temporary files. */
#ifndef PAPIRTS_SCRATCH_H
#define PAPIRTS_SCRATCH_H

#include <stdio.h>

/* An empty file in TMPDIR, or in memory if that folder cannot be written. It has no name, so that
 * nothing is left behind however we end, and programs that we start do not inherit it. */
FILE *scratch_file(void);

#endif
