/* Counting one event in its known loops. A process starts papirts once only, so each count is made
 * by a child: this same executable, which must first call count_loops_if_asked. */
#ifndef PAPIRTS_DOCTOR_LOOP_COUNTS_H
#define PAPIRTS_DOCTOR_LOOP_COUNTS_H

#include "doctor/loops.h"

/* By loop. 0 where the loop was not run, or papirts gave no count. */
struct loop_counts {
  uint64_t event[LOOP_COUNT], cycles[LOOP_COUNT];
};

/* `cpu` is the one to run on, or -1 for any. False if the child failed, which says why itself. */
bool count_loops(const char *source, const char *event, int cpu, struct loop_counts *counts);

/* In such a child, this does not return. */
void count_loops_if_asked(void);

#endif
