/* The gate: has any program grown by more than a rule allows, beyond noise? */
#include "compare/comparison.h"

#include "command.h"

/* Shared among all the tests of a run, so that the gate as a whole raises a false alarm at most
 * this often. It is below 5% because Welch's test is approximate. */
#define FALSE_ALARMS 0.04

static int judge(const struct comparison *comparison, size_t set, const char *program,
                 struct rule rule, double tail) {
  struct change change = comparison_change(comparison, set, program, rule.metric);
  if (change.problem[0] || !change.has_interval) {
    message("cannot judge %s of %s: %s", rule.metric, program,
            change.problem[0] ? change.problem
                              : "one measured run shows no noise; repeat it, or simulate");
    return EXIT_TROUBLE;
  }
  struct sample before = change.before.sample, after = change.after.sample;
  double allowed = 1 + rule.threshold;
  if (after.mean - allowed * before.mean <= welch_margin(before, allowed, after, tail))
    return EXIT_FINE;
  char growth[32] = "from 0";
  if (change.has_ratio)
    TEXT_SET(growth, "%.2f%%", 100 * change.ratio);
  message("%s of %s is up %s in %s; %g%% is allowed", rule.metric, program, growth,
          comparison->sets[set].label, 100 * rule.threshold);
  return EXIT_GATE_FAILED;
}

int gate_judge(const struct comparison *comparison, const struct rule *rules, size_t rule_count) {
  size_t tests = rule_count * json_object_size(comparison->programs) * (comparison->set_count - 1);
  size_t verdicts[EXIT_TROUBLE + 1] = {0};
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
