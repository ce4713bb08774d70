/* The change in one metric of one program, and over all programs. */
#include "compare/comparison.h"

#include <math.h>
#include <string.h>

struct change comparison_change(const struct comparison *comparison, size_t set,
                                const char *program, const char *metric) {
  struct change change = {.before = results_series(&comparison->sets[0], program, metric),
                          .after = results_series(&comparison->sets[set], program, metric)};
  const struct series *before = &change.before, *after = &change.after;
  if (before->problem || after->problem) {
    TEXT_SET(change.problem, "in %s, %s", comparison->sets[before->problem ? 0 : set].label,
             before->problem ? before->problem : after->problem);
    return change;
  }
  change.incomparable = strcmp(before->basis, after->basis) != 0;
  if (change.incomparable) {
    TEXT_SET(change.problem, "in %s it is %s, but in %s %s", comparison->sets[0].label,
             before->basis, comparison->sets[set].label, after->basis);
    return change;
  }
  double base = before->sample.mean, difference = after->sample.mean - base;
  change.has_interval = (before->repeatable || before->sample.size > 1) &&
                        (after->repeatable || after->sample.size > 1);
  change.has_ratio = base > 0 || difference == 0;
  if (base > 0) {
    change.ratio = difference / base;
    change.margin =
        welch_margin(before->sample, after->sample.mean / base, after->sample, 0.025) / base;
    change.within_noise =
        change.has_interval && change.margin > 0 && fabs(change.ratio) <= change.margin;
  }
  return change;
}

struct overview comparison_overview(const struct comparison *comparison, size_t set,
                                    const char *metric) {
  struct overview overview = {.minimum = INFINITY, .maximum = -INFINITY};
  struct sample logarithms = {0};
  FOR_EACH_KEY(program, comparison->programs) {
    struct change change = comparison_change(comparison, set, program, metric);
    if (!change.has_ratio)
      continue;
    overview.count++;
    overview.minimum = fmin(overview.minimum, change.ratio);
    overview.maximum = fmax(overview.maximum, change.ratio);
    if (change.ratio > -1)
      sample_add(&logarithms, log1p(change.ratio));
  }
  overview.geometric_mean = logarithms.size > 0 ? expm1(logarithms.mean) : -1;
  return overview;
}
