/* Timing the variants of a job natively, whatever it counts. */
#ifndef PAPIRTS_BENCH_TIMING_H
#define PAPIRTS_BENCH_TIMING_H

#include "bench/ranking.h"

#include <glib.h>

/* What the timed runs of one program in one variant showed. */
struct timing {
  bool has_failed;
  bool was_simulated; /* its own command asked for that, so its time is the simulator's */
  struct times times; /* of the untouched program */

  /* From the runs that papirts was in; empty where those could not tell. */
  struct sample gc_seconds, longest_pause_seconds, peak_bytes;
  GHashTable *ghc_settings; /* those in effect, as texts by their flags; NULL unless it was GHC */
  char host[32];            /* empty if there was no such run */
};

/* Does the timed runs that the folder lacks, if the job has variants. Returns how many failed. */
size_t time_variants(const struct job *job, const struct program *program);

/* An array with the stored timing of each variant. */
struct timing *timings_load(const struct job *job, const struct program *program);
void timings_free(const struct job *job, struct timing *timings);

#endif
