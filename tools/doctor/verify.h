/* papirts doctor --verify: holds each hardware event against loops whose counts are known. */
#ifndef PAPIRTS_DOCTOR_VERIFY_H
#define PAPIRTS_DOCTOR_VERIFY_H

/* Prints the table and returns the exit status. `source` is papi, perf or sim, or NULL for the two
 * that measure. `events` ends with NULL; if it is empty, all are checked. */
int verify(const char *source, char *const *events);

#endif
