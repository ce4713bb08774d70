/* The two ways in which the monitor gets samples. Each feeds paths_add. */
#ifndef PAPIRTS_MONITOR_SAMPLER_H
#define PAPIRTS_MONITOR_SAMPLER_H

#include "paths.h"

struct sampler {
  /* The program waits for this. On failure, gives the cause and the remedy in `reason`. */
  bool (*start)(char *reason);

  /* Each round: `await` sleeps until there is work or the time is up, and notes which samples have
   * been taken so far. Once the journal has been read, `drain` takes those. */
  void (*await)(int milliseconds);
  void (*drain)(void);

  /* Adds the samples that were lost since the last one that was not. */
  void (*finish)(void);
};

extern const struct sampler perf_sampler, simulated_sampler;

#endif
