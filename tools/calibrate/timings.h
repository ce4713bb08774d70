/* What calibration measures. Each time is the least of many short trials, in nanoseconds: whatever
 * else the machine does can only add to a trial. */
#ifndef PAPIRTS_CALIBRATE_TIMINGS_H
#define PAPIRTS_CALIBRATE_TIMINGS_H

#include <stddef.h>

enum { LINE_BYTES = 64, PAGE_BYTES = 4096 };

/* A curve has a point for each of 8, 10, 12, 14, 16, 20, 24 ... lines. */
enum { POINTS_PER_DOUBLING = 4 };

static inline size_t lines_at(int point) {
  return (size_t)(POINTS_PER_DOUBLING + point % POINTS_PER_DOUBLING)
         << (1 + point / POINTS_PER_DOUBLING);
}

enum {
  DENSE_POINTS = 77,      /* up to 256 MiB of lines */
  SPARSE_POINTS = 53,     /* up to 256 MiB of pages */
  SMALL_PAGE_POINTS = 47, /* up to 96 MiB of pages */
  WINDOW_POINTS = 32,
  WINDOW_STEP = 32 /* instructions */
};

struct timings {
  double addition, multiplication; /* one of a dependent chain */
  double instruction;              /* one of many independent ones */
  double steady_branch, random_branch;
  double streamed_line;                 /* read from memory in address order */
  double paced_line, paced_cached_line; /* with work between: from small pages, and from level 1 */
  double overlapped_miss;               /* one of many independent loads from memory */

  /* One load of a chain that visits its lines in random order. */
  double dense[DENSE_POINTS];            /* adjacent lines, in huge pages if the system gives any */
  double sparse[SPARSE_POINTS];          /* the same memory, with one line in each 4 KiB */
  double small_pages[SMALL_PAGE_POINTS]; /* like that, but never in huge pages */

  /* Like `dense`, but after a whole lap at the chain's own pace, and the mean of the rounds. It is
   * 0 outside the sizes that a last level can have. */
  double kept[DENSE_POINTS];

  /* Two independent loads from memory, each followed by (point + 1) * WINDOW_STEP instructions. */
  double spaced_misses[WINDOW_POINTS];
};

/* Takes up to about 20 seconds. Exits with a message if it cannot measure here. */
void timings_measure(struct timings *timings);

#endif
