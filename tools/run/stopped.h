/* The processes that the simulator had to stop. Their counts are of part of a run, and their end is
 * not the program's doing, so they get no report. */
#ifndef PAPIRTS_STOPPED_H
#define PAPIRTS_STOPPED_H

#include <stdbool.h>
#include <sys/types.h>

/* Reads what the simulator has appended to the shared file, whose own size was `start`. */
void stopped_read(int shared_file, off_t start);

bool stopped_any(void);
bool stopped_includes(pid_t pid);

/* If there are any, says why, and exits. */
void stopped_end_run(pid_t program);

#endif
