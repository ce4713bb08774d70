/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The front end, which fetches instructions ahead of their issue. */
#ifndef SIM_TIMING_FETCH_H
#define SIM_TIMING_FETCH_H

#include "segment.h"
#include "tags.h"

enum {
  FETCH_LEAD_CYCLES = 8, /* how far it can get ahead, with its queue full */
  TAKEN_BRANCH_CYCLES = 2
};

struct front_end {
  struct tags first_level, second_level;
  Ticks cycle;
  Ticks time; /* up to which it is busy */
  Addr last_start, last_end;
  ULong last_line, misses;
};

/* Code has tags of its own for the second level, and half its room, so that it changes no count of
 * the data caches. */
static inline void fetch_init(struct front_end *front) {
  *front = (struct front_end){
      .first_level = tags_create(setup.machine.l1i_bytes >> LINE_SHIFT),
      .second_level = tags_create(VG_MAX(setup.caches[1].bytes / 2 >> LINE_SHIFT, TAG_WAYS)),
      .cycle = ticks_of(1)};
}

/* The line after the last one was prefetched, which hides most of its latency. */
static inline Ticks fetch_missed_line(struct front_end *front, ULong line) {
  front->misses++;
  Ticks latency = ticks_of(tags_use(&front->second_level, line) ? setup.machine.l2_latency
                                                                : setup.machine.llc_latency);
  return line == front->last_line + 1 ? latency / 4 : latency;
}

/* Returns when the segment's instructions are there, given that they are wanted `now`. */
static ALWAYS_INLINE Ticks fetch_segment(struct front_end *front, const struct segment *segment,
                                         Ticks now) {
  if (UNLIKELY(segment->end == 0)) /* the rest of an instruction */
    return now;
  Ticks time = later(front->time, now - FETCH_LEAD_CYCLES * front->cycle);
  /* A loop of one segment is replayed from the queue. */
  Ticks cycles = segment->start == front->last_start ? 1 : TAKEN_BRANCH_CYCLES;
  time += (segment->start != front->last_end) * cycles * front->cycle;
  for (ULong line = segment->start >> LINE_SHIFT; line <= (segment->end - 1) >> LINE_SHIFT;
       line++) {
    if (UNLIKELY(!tags_use(&front->first_level, line)))
      time += fetch_missed_line(front, line);
    front->last_line = line;
  }
  front->last_start = segment->start;
  front->last_end = segment->end;
  front->time = time;
  return time;
}

/* After a misprediction it has no lead. The penalty includes the jump to the right path. */
static inline void fetch_restart(struct front_end *front, Ticks now) {
  front->time = now - TAKEN_BRANCH_CYCLES * front->cycle;
}

#endif
