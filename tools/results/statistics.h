/* Means, and Welch's bounds on the difference of two. */
#ifndef PAPIRTS_STATISTICS_H
#define PAPIRTS_STATISTICS_H

#include <stddef.h>

struct sample {
  size_t size;
  double mean, squares; /* the sum of squared distances from the mean */
};

void sample_add(struct sample *sample, double value);

/* 0 for fewer than two values. */
double sample_variance(struct sample sample);

/* For values that come in steps, and so may tie by chance: raises the variance to that of a value
 * that falls evenly on two neighbouring steps. */
void sample_allow_for_ties(struct sample *sample, double step);

/* How far `after - factor * before` may be off to one side, except with probability `tail`. A
 * single run is taken to be exact. */
double welch_margin(struct sample before, double factor, struct sample after, double tail);

/* The chance on each side of a 95% interval. */
#define TAIL_OF_95 0.025

/* Half the 95% interval of the mean. */
double sample_margin(struct sample sample);

#endif
