/* Work after which no hardware event of the catalogue can truly be 0. */
#ifndef PAPIRTS_WORKLOAD_H
#define PAPIRTS_WORKLOAD_H

#include <stdbool.h>

/* Moves the calling thread between CPUs. False if there is no memory. */
bool cause_every_event(void);

#endif
