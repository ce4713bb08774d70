/* A sweep as a picture. */
#ifndef PAPIRTS_BENCH_PICTURE_H
#define PAPIRTS_BENCH_PICTURE_H

#include "bench/standings.h"

/* Takes the standings of each of the job's programs. */
void plot_variants(const struct job *job, const struct standings *standings, const char *path);

#endif
