/* Follows the spread of each count over the runs. */
#include "bench/precision.h"

#include "results/fields.h"
#include "results/statistics.h"

#include <math.h>

/* Half an interval that is narrow, as a share of the mean. With 0.5% on each side, a gate of 2%
 * almost always passes an unchanged program. Times, misses and measured cycles vary too much to get
 * there. */
static const double narrow_for_work = 0.005, narrow_for_others = 0.02;

/* Half an interval that is narrow whatever the mean, or a few context switches would never be. */
static const double negligible_count = 1000, negligible_nanoseconds = 1e6;

/* The standard deviation of counts that tie. Even in simulation, libc's work on the process id and
 * other such texts differs by a few instructions. */
static const double tying_deviation = 20;

/* A phase is judged as if it were at least this share of the total. */
static const double least_share = 0.25;

struct spread {
  struct sample sample, total; /* of the phase, and of the whole run */
  double narrow, negligible;
  bool is_judged;
};

static bool is_one_of(const char *name, const char *const *names) {
  return name && g_strv_contains(names, name);
}

static void add_account(struct precision *precision, const json_t *report, const char *phase,
                        const json_t *account) {
  static const char *const work[] = {"instructions", "branches", NULL};
  static const char *const judged_phases[] = {"mutator", "gc", "total", NULL};
  const json_t *totals = json_object_get(json_object_get(report, "total"), "counts");
  const char *name = NULL;
  json_t *count = NULL;
  json_object_foreach(json_object_get(account, "counts"), name, count) {
    const json_t *event = json_object_get(json_object_get(report, "events"), name);
    if (!json_is_number(count) || g_strcmp0(json_text_at(event, "status"), "partial") == 0)
      continue;
    g_autofree char *metric = g_strconcat(phase, ":", name, NULL);
    struct spread *spread = g_hash_table_lookup(precision->spreads, metric);
    if (!spread) {
      bool is_time = g_strcmp0(json_text_at(event, "unit"), "ns") == 0;
      bool is_work = is_one_of(name, work) ||
                     (g_str_equal(name, "cycles") && json_object_get(report, "simulation"));
      spread = g_new(struct spread, 1);
      *spread = (struct spread){.narrow = is_work ? narrow_for_work : narrow_for_others,
                                .negligible = is_time ? negligible_nanoseconds : negligible_count,
                                .is_judged = is_one_of(phase, judged_phases)};
      g_hash_table_insert(precision->spreads, g_steal_pointer(&metric), spread);
    }
    sample_add(&spread->sample, json_number_value(count));
    sample_add(&spread->total, json_number_value(json_object_get(totals, name)));
  }
}

void precision_add(struct precision *precision, const json_t *report) {
  if (!precision->spreads)
    precision->spreads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  const char *phase = NULL;
  json_t *account = NULL;
  json_object_foreach(json_object_get(report, "phases"), phase, account) {
    add_account(precision, report, phase, account);
  }
  add_account(precision, report, "total", json_object_get(report, "total"));
  /* Threads may take the same turns a few times, and other turns after that. */
  const json_t *threads = json_object_get(json_object_get(report, "run"), "threads");
  if (!json_object_get(report, "simulation") || json_integer_value(threads) != 1)
    precision->may_vary = true;
}

void precision_free(struct precision *precision) {
  g_clear_pointer(&precision->spreads, g_hash_table_unref);
}

bool precision_is_exact(const struct precision *precision) {
  if (!precision->spreads || precision->may_vary)
    return false;
  GHashTableIter spreads;
  g_hash_table_iter_init(&spreads, precision->spreads);
  for (void *value = NULL; g_hash_table_iter_next(&spreads, NULL, &value);)
    if (sqrt(sample_variance(((const struct spread *)value)->sample)) > tying_deviation)
      return false;
  return true;
}

const char *precision_widest(const struct precision *precision, double *percent) {
  if (!precision->spreads)
    return NULL;
  const char *widest = NULL;
  double worst = 1; /* in multiples of what is narrow */
  GHashTableIter spreads;
  g_hash_table_iter_init(&spreads, precision->spreads);
  for (void *metric = NULL, *value = NULL; g_hash_table_iter_next(&spreads, &metric, &value);) {
    const struct spread *spread = value;
    double scale = fmax(spread->sample.mean, least_share * spread->total.mean);
    double margin = sample_margin(spread->sample);
    double excess = margin / fmax(spread->negligible, spread->narrow * scale);
    if (spread->is_judged && excess > worst) {
      worst = excess;
      widest = metric;
      *percent = 100 * margin / spread->sample.mean;
    }
  }
  return widest;
}
