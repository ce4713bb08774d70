/* Ranks by subset selection: a variant stays among the ties until the leader is shown to beat it.
 * The leader of many is partly lucky, so the chance of an error is shared out among its rivals. */
#include "bench/ranking.h"

#include <glib.h>
#include <math.h>

/* The chance that the variant which is really the least drops out of the ties. */
static const double error_chance = 0.005;

/* Looking after each round gives luck many tries, so ending early takes stronger evidence. */
static const double early_error_chance = 0.0005;

/* Smaller differences are ties. A longer name or another path moves a program by as much, and no
 * number of rounds averages that out. */
static const double least_time_difference = 0.01, least_count_difference = 0.001;

/* An interval of this half-width is not worth further rounds. */
static const double narrow_margin = 0.01;

/* ---- Times, as logarithms: a busy machine stretches a run by a factor ---- */

/* Without `other`, of the times themselves. With it, of their ratios, in which a slow spell of the
 * machine cancels out. */
static struct sample logarithms(const struct times *one, const struct times *other) {
  struct sample sample = {0};
  for (size_t i = 0; i < one->rounds && (!other || i < other->rounds); i++)
    sample_add(&sample, log(one->seconds[i] / (other ? other->seconds[i] : 1)));
  return sample;
}

static double margin_at(struct sample sample, double tail) {
  return sample.size < 2 ? INFINITY : welch_margin((struct sample){0}, 1, sample, tail);
}

static struct estimate estimate_from(struct sample logs) {
  double margin = margin_at(logs, TAIL_OF_95);
  return (struct estimate){exp(logs.mean), exp(logs.mean - margin), exp(logs.mean + margin)};
}

struct estimate times_mean(const struct times *times) {
  return estimate_from(logarithms(times, NULL));
}

struct estimate times_ratio(const struct times *one, const struct times *other) {
  return estimate_from(logarithms(one, other));
}

static bool is_shown_slower(struct sample log_ratios, double tail) {
  return log_ratios.mean - margin_at(log_ratios, tail) > log1p(least_time_difference);
}

/* ---- Rankings ---- */

/* Orders the variants whose mean is a number. */
static struct ranking in_order_of(const double *means, size_t variant_count) {
  struct ranking ranking = {.is_settled = true};
  for (size_t variant = 0; variant < variant_count; variant++) {
    if (isnan(means[variant]))
      continue;
    size_t place = ranking.ranked++;
    for (; place > 0 && means[ranking.order[place - 1]] > means[variant]; place--)
      ranking.order[place] = ranking.order[place - 1];
    ranking.order[place] = variant;
  }
  ranking.tied = MIN(ranking.ranked, 1);
  return ranking;
}

struct ranking rank_times(const struct times *times, size_t variant_count) {
  double means[MAX_VARIANTS];
  for (size_t i = 0; i < variant_count; i++)
    means[i] = times[i].rounds > 0 ? logarithms(&times[i], NULL).mean : NAN;
  struct ranking ranking = in_order_of(means, variant_count);
  double rivals = (double)ranking.ranked - 1;
  for (size_t place = 1; place < ranking.ranked; place++) {
    size_t rival = ranking.order[place];
    struct sample ratios = logarithms(&times[rival], &times[ranking.order[0]]);
    if (!is_shown_slower(ratios, error_chance / rivals))
      ranking.order[ranking.tied++] = rival;
    if (!is_shown_slower(ratios, early_error_chance / rivals) &&
        margin_at(ratios, TAIL_OF_95) > narrow_margin)
      ranking.is_settled = false;
  }
  return ranking;
}

/* Small counts tie by chance, which must not pass for the absence of noise. */
static struct sample with_its_noise(struct counts counts) {
  if (!counts.is_simulated)
    sample_allow_for_ties(&counts.sample, 1);
  return counts.sample;
}

/* The noise of a lone run is not known. */
static bool is_shown_greater(struct counts rival, struct counts leader, double tail) {
  double factor = 1 + least_count_difference;
  return rival.sample.size > 1 && leader.sample.size > 1 &&
         rival.sample.mean - factor * leader.sample.mean >
             welch_margin(with_its_noise(leader), factor, with_its_noise(rival), tail);
}

struct ranking rank_counts(const struct counts *counts, size_t variant_count) {
  double means[MAX_VARIANTS];
  for (size_t i = 0; i < variant_count; i++)
    means[i] = counts[i].sample.size > 0 ? counts[i].sample.mean : NAN;
  struct ranking ranking = in_order_of(means, variant_count);
  double rivals = (double)ranking.ranked - 1;
  for (size_t place = 1; place < ranking.ranked; place++) {
    size_t rival = ranking.order[place];
    if (!is_shown_greater(counts[rival], counts[ranking.order[0]], error_chance / rivals))
      ranking.order[ranking.tied++] = rival;
  }
  return ranking;
}
