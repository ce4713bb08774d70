/* Why the kernel does or does not let us count, and what to do about it. */
#ifndef PAPIRTS_DIAGNOSIS_H
#define PAPIRTS_DIAGNOSIS_H

#include <stdbool.h>

struct diagnosis {
  bool perf_works;     /* perf_event_open, if only for software events */
  bool hardware_works; /* the CPU's counters, in the user domain */
  bool kernel_allowed; /* the user+kernel domain */
  char cause[160];     /* when hardware does not work */
  const char *remedy;
};

/* Found by opening events, once. */
const struct diagnosis *diagnose(void);

#endif
