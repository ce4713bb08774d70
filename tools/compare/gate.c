/* Holds each change to its rule, and words the verdicts. */
#include "compare/gate.h"

#include "command.h"

#include <float.h>

/* Shared among all the tests of a run, so that the gate as a whole raises a false alarm at most
 * this often. It is below 5% because Welch's test is approximate. */
#define FALSE_ALARMS 0.04

enum verdict gate_verdict(const struct change *change, double threshold, double tail) {
  if (change->obstacle != OBSTACLE_NONE)
    return VERDICT_HAS_OBSTACLE;
  if (change_crosses_machines(change))
    return VERDICT_OTHER_MACHINE;
  if (!change->has_interval)
    return change->before.basis.simulated ? VERDICT_ONE_SIMULATED_RUN : VERDICT_ONE_MEASURED_RUN;
  /* Growth of exactly the threshold must pass, though in doubles 1.15 * 100 is below 115. */
  double allowed = (1 + threshold) * (1 + 4 * DBL_EPSILON);
  double excess = change->after.sample.mean - allowed * change->before.sample.mean;
  if (excess <= 0)
    return VERDICT_WITHIN_LIMIT;
  return excess <= change_margin(change, allowed, tail) ? VERDICT_MAY_BE_NOISE
                                                        : VERDICT_ABOVE_LIMIT;
}

/* NULL if it was judged. The caller frees. */
static char *why_not_judged(enum verdict verdict, const struct change *change) {
  switch (verdict) {
  case VERDICT_HAS_OBSTACLE:
    return g_strdup(change->problem);
  case VERDICT_OTHER_MACHINE:
    return g_strdup_printf("it was measured on machines with different caches (%s and %s)",
                           change->before.caches, change->after.caches);
  case VERDICT_ONE_SIMULATED_RUN:
    return g_strdup("its counts vary even in simulation, as they do with threads; repeat it");
  case VERDICT_ONE_MEASURED_RUN:
    return g_strdup("one measured run shows no noise; repeat it, or simulate");
  case VERDICT_WITHIN_LIMIT:
  case VERDICT_MAY_BE_NOISE:
  case VERDICT_ABOVE_LIMIT:
    break;
  }
  return NULL;
}

/* Tells what one check found, and returns the exit status that it calls for. */
static int judge(const struct comparison *comparison, size_t set, const char *program,
                 const struct rule *rule, double tail) {
  struct change change = comparison_change(comparison, set, program, rule->metric);
  enum verdict verdict = gate_verdict(&change, rule->threshold, tail);
  if (verdict == VERDICT_WITHIN_LIMIT)
    return EXIT_FINE;
  g_autofree char *reason = why_not_judged(verdict, &change);
  if (reason) {
    message("cannot judge %s of %s: %s%s", rule->metric, program, reason, rule->hint);
    return EXIT_TROUBLE;
  }
  bool is_noise = verdict == VERDICT_MAY_BE_NOISE;
  g_autofree char *growth =
      change.has_ratio ? g_strdup_printf("%.2f%%", 100 * change.ratio) : g_strdup("from 0");
  message("%s of %s is up %s in %s; %g%% is allowed%s", rule->metric, program, growth,
          comparison->sets[set].label, 100 * rule->threshold,
          is_noise ? ", but the rest may be noise (more repeats would tell)" : "");
  return is_noise ? EXIT_FINE : EXIT_GATE_FAILED;
}

/* Programs that every set lacks, as when a shard never ran, would otherwise go unnoticed. */
static size_t count_unseen(const struct comparison *comparison) {
  size_t seen = ordered_size(comparison->programs);
  for (const struct results *set = comparison->sets; set < comparison->sets + comparison->set_count;
       set++)
    if (set->job_programs > seen) {
      message("cannot judge all of %s: its job has %zu programs, and only %zu have results; "
              "finish it with papirts bench",
              set->label, set->job_programs, seen);
      return set->job_programs - seen;
    }
  return 0;
}

int gate_judge(const struct comparison *comparison, const struct rule *rules, size_t rule_count) {
  size_t tests_per_program = rule_count * (comparison->set_count - 1);
  size_t tests = tests_per_program * ordered_size(comparison->programs);
  size_t by_status[EXIT_TROUBLE + 1] = {0};
  by_status[EXIT_TROUBLE] = tests_per_program * count_unseen(comparison);
  for (size_t set = 1; set < comparison->set_count; set++)
    for (size_t i = 0; i < rule_count; i++)
      FOR_EACH_KEY(program, comparison->programs) {
        by_status[judge(comparison, set, program, &rules[i], FALSE_ALARMS / (double)tests)]++;
      }
  message("the gate's checks: %zu passed, %zu failed, %zu not judged", by_status[EXIT_FINE],
          by_status[EXIT_GATE_FAILED], by_status[EXIT_TROUBLE]);
  if (by_status[EXIT_GATE_FAILED] > 0)
    return EXIT_GATE_FAILED;
  return by_status[EXIT_TROUBLE] > 0 || tests == 0 ? EXIT_TROUBLE : EXIT_FINE;
}
