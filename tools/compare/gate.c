/* The gate: has any program grown by more than a rule allows, beyond noise? */
#include "compare/comparison.h"

#include "command.h"

#include <float.h>

/* Shared among all the tests of a run, so that the gate as a whole raises a false alarm at most
 * this often. It is below 5% because Welch's test is approximate. */
#define FALSE_ALARMS 0.04

/* Returns false if there is none. */
static bool find_obstacle(struct change *change) {
  if (change->problem[0])
    return true;
  if (change_crosses_machines(change))
    TEXT_SET(change->problem, "it was measured on machines with different caches (%s and %s)",
             change->before.caches, change->after.caches);
  else if (!change->has_interval && starts_with(change->before.basis, "simulated"))
    TEXT_SET(change->problem,
             "its counts vary even in simulation, as they do with threads; repeat it");
  else if (!change->has_interval)
    TEXT_SET(change->problem, "one measured run shows no noise; repeat it, or simulate");
  return change->problem[0];
}

static int judge(const struct comparison *comparison, size_t set, const char *program,
                 struct rule rule, double tail) {
  struct change change = comparison_change(comparison, set, program, rule.metric);
  if (find_obstacle(&change)) {
    message("cannot judge %s of %s: %s%s", rule.metric, program, change.problem, rule.hint);
    return EXIT_TROUBLE;
  }
  double allowed = (1 + rule.threshold) * (1 + 4 * DBL_EPSILON); /* 1.15 * 100 is below 115 */
  double excess = change.after.sample.mean - allowed * change.before.sample.mean;
  if (excess <= 0)
    return EXIT_FINE;
  bool is_noise = excess <= change_margin(&change, allowed, tail);
  char growth[32] = "from 0";
  if (change.has_ratio)
    TEXT_SET(growth, "%.2f%%", 100 * change.ratio);
  message("%s of %s is up %s in %s; %g%% is allowed%s", rule.metric, program, growth,
          comparison->sets[set].label, 100 * rule.threshold,
          is_noise ? ", but the rest may be noise (more repeats would tell)" : "");
  return is_noise ? EXIT_FINE : EXIT_GATE_FAILED;
}

/* Programs that every set lacks, as when a shard never ran, would otherwise go unnoticed. */
static size_t count_unseen(const struct comparison *comparison) {
  size_t seen = json_object_size(comparison->programs);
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
  size_t tests = rule_count * json_object_size(comparison->programs) * (comparison->set_count - 1);
  size_t verdicts[EXIT_TROUBLE + 1] = {[EXIT_TROUBLE] = count_unseen(comparison) * rule_count *
                                                        (comparison->set_count - 1)};
  for (size_t set = 1; set < comparison->set_count; set++)
    for (size_t i = 0; i < rule_count; i++)
      FOR_EACH_KEY(program, comparison->programs) {
        verdicts[judge(comparison, set, program, rules[i], FALSE_ALARMS / (double)tests)]++;
      }
  message("the gate's checks: %zu passed, %zu failed, %zu not judged", verdicts[EXIT_FINE],
          verdicts[EXIT_GATE_FAILED], verdicts[EXIT_TROUBLE]);
  if (verdicts[EXIT_GATE_FAILED] > 0)
    return EXIT_GATE_FAILED;
  return verdicts[EXIT_TROUBLE] > 0 || tests == 0 ? EXIT_TROUBLE : EXIT_FINE;
}
