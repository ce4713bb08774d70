/* A baseline and the sets that are compared with it. */
#ifndef PAPIRTS_COMPARISON_H
#define PAPIRTS_COMPARISON_H

#include "base/message.h"
#include "results/results.h"

struct comparison {
  size_t set_count;
  struct results *sets;       /* the baseline first */
  json_t *programs, *metrics; /* as keys, in order */
};

struct change {
  struct series before, after;
  char problem[2 * REASON_SIZE]; /* if not empty, nothing below holds */
  bool incomparable;             /* the problem is that they were counted differently */
  bool has_ratio;                /* false if only the baseline is 0 */
  bool has_interval;             /* false for a single run that may vary */
  double ratio, margin;          /* the change as a fraction, and half its 95% interval */
  bool within_noise;
};

struct overview {
  size_t count, in_mean;
  double minimum, maximum, geometric_mean; /* as changes; the last without ratios of 0 */
  bool has_interval;
  double margin; /* half the mean's 95% interval */
};

/* A program that has begun to fail does less work, which must not pass for a gain. Writes `problem`
 * only if its exit status differs from the baseline's. */
bool comparison_ends_differently(const struct comparison *comparison, size_t set,
                                 const char *program, char *problem);

struct change comparison_change(const struct comparison *comparison, size_t set,
                                const char *program, const char *metric);
struct overview comparison_overview(const struct comparison *comparison, size_t set,
                                    const char *metric);

/* How far `after - factor * before` may be off to one side, except with probability `tail`. */
double change_margin(const struct change *change, double factor, double tail);

/* Whether it was measured on machines with different caches. */
bool change_crosses_machines(const struct change *change);

/* What follows a metric's name: " (simulated)", " (scaled)" or nothing. */
const char *comparison_quality(const struct comparison *comparison, const char *metric);

#define FOR_EACH_KEY(key, object)                                                                  \
  for (const char *(key) = json_object_iter_key(json_object_iter(object)); (key);                  \
       (key) = json_object_iter_key(json_object_iter_next(object, json_object_key_to_iter(key))))

/* The writers. */
void write_text(const struct comparison *comparison);
void write_markdown(const struct comparison *comparison);
void write_csv(const struct comparison *comparison);
void write_json(const struct comparison *comparison);
void write_plot(const struct comparison *comparison, const char *path);

struct rule {
  const char *metric;
  double threshold;       /* a fraction */
  char hint[REASON_SIZE]; /* if no result has the metric, names the nearest that one has */
};

/* Tells its findings on stderr, and returns the exit status. */
int gate_judge(const struct comparison *comparison, const struct rule *rules, size_t rule_count);

#endif
