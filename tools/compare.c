/* papirts compare: what changed between sets of results, and whether that is allowed. */
#include "command.h"

#include "base/suggestion.h"
#include "compare/comparison.h"
#include "gnuplot.h"
#include "results/loading.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT, METRIC, PLOT, FAIL_ABOVE, IGNORE_ARGUMENT };

static const struct command_option options[] = {
    [FORMAT] = {"format", "FORMAT", "text (the default), markdown, csv or json.",
                "text markdown csv json"},
    [METRIC] = {"metric", "PHASE:EVENT",
                "Show this metric; * matches anything. It can be repeated. The default is every "
                "event of mutator, gc and total.",
                NULL},
    [PLOT] = {"plot", "FILE", "Also draw the changes, as .png or .svg.", ANY_FILE},
    [FAIL_ABOVE] =
        {"fail-above", "RULE",
         "Exit with 1 if any program grew by more, beyond noise, as in mutator:instructions=2%; "
         "with 2 if that cannot be judged. It can be repeated.",
         NULL},
    [IGNORE_ARGUMENT] = {"ignore-argument", "PATTERN",
                         "Take runs for repeats though they differ in arguments that match, as in "
                         "'/tmp/*'. It can be repeated.",
                         NULL},
    {NULL, NULL, NULL, NULL}};

static const struct format {
  const char *name;
  void (*write)(const struct comparison *comparison);
} formats[] = {
    {"text", write_text}, {"markdown", write_markdown}, {"csv", write_csv}, {"json", write_json}};

static const struct format *find_format(const char *name) {
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (strcmp(formats[i].name, name) == 0)
      return &formats[i];
  usage_error(&compare_command, "--format=%s: the formats are text, markdown, csv and json", name);
}

static struct rule parse_rule(char *text) {
  char *equals = strrchr(text, '='), *end = NULL;
  double percent = equals ? strtod(equals + 1, &end) : 0;
  if (!equals || end == equals + 1 || strcmp(end, "%") != 0 || !(percent >= 0 && percent < 1e9) ||
      !strchr(text, ':'))
    usage_error(&compare_command, "--fail-above=%s: a rule reads like mutator:instructions=2%%",
                text);
  *equals = '\0';
  return (struct rule){.metric = text, .threshold = percent / 100};
}

/* Adds the metrics that match to the comparison. Returns whether any does. */
static bool choose_metrics(struct comparison *comparison, json_t *known, const char *pattern) {
  bool found = false;
  FOR_EACH_KEY(metric, known) {
    if (fnmatch(pattern, metric, FNM_NOESCAPE) == 0) {
      json_object_set(comparison->metrics, metric, json_true());
      found = true;
    }
  }
  return found;
}

/* Fills in and returns `hint`, of REASON_SIZE. */
static const char *suggest_metric(json_t *known, const char *typed, char *hint) {
  struct suggestion nearest = {.typed = typed};
  FOR_EACH_KEY(metric, known) {
    suggestion_consider(&nearest, metric);
  }
  text_set(hint, REASON_SIZE, "%s", suggestion_hint(&nearest));
  return hint;
}

/* Returns every metric that any program has. */
static json_t *load(struct comparison *comparison, char **paths, const char *const *ignored) {
  json_t *known = need(json_object());
  for (size_t set = 0; set < comparison->set_count; set++) {
    struct results *results = &comparison->sets[set];
    results_init(results, paths[set]);
    results->ignored_arguments = ignored;
    results_load(results, paths[set]);
    json_object_update_missing(comparison->programs, results->programs);
    FOR_EACH_KEY(program, results->programs) {
      json_object_update_missing(known, json_object_get(results->programs, program));
    }
  }
  return known;
}

static void refuse_unlike_counts(const struct comparison *comparison) {
  for (size_t set = 1; set < comparison->set_count; set++)
    FOR_EACH_KEY(metric, comparison->metrics) {
      FOR_EACH_KEY(program, comparison->programs) {
        struct change change = comparison_change(comparison, set, program, metric);
        if (change.incomparable)
          fatal("cannot compare %s of %s: %s", metric, program, change.problem);
      }
    }
}

static int run(int argc, char **argv) {
  static const char *const usual[] = {"total:bytes-allocated", "mutator:*", "gc:*", "total:*"};
  static struct rule *rules;
  static const char **patterns, **ignored;
  static struct comparison comparison;
  const struct format *format = formats;
  const char *plot = NULL;
  size_t rule_count = 0, pattern_count = 0, ignored_count = 0;
  rules = need(calloc((size_t)argc, sizeof *rules));
  patterns = need(calloc((size_t)argc, sizeof *patterns));
  ignored = need(calloc((size_t)argc, sizeof *ignored));
  for (int option = 0; (option = command_next_option(&compare_command, argc, argv)) >= 0;) {
    if (option == FORMAT)
      format = find_format(optarg);
    else if (option == METRIC)
      patterns[pattern_count++] = optarg;
    else if (option == IGNORE_ARGUMENT)
      ignored[ignored_count++] = optarg;
    else if (option == PLOT && plot)
      usage_error(&compare_command, "give --plot only once");
    else if (option == PLOT)
      gnuplot_check(plot = optarg);
    else
      rules[rule_count++] = parse_rule(optarg);
  }
  if (argc - optind < 2)
    usage_error(&compare_command, "give a baseline and at least one more set of results");

  size_t set_count = (size_t)(argc - optind);
  comparison = (struct comparison){set_count, need(calloc(set_count, sizeof *comparison.sets)),
                                   need(json_object()), need(json_object())};
  json_t *known = load(&comparison, argv + optind, ignored);
  for (size_t i = 0; i < pattern_count; i++) {
    char hint[REASON_SIZE];
    if (!choose_metrics(&comparison, known, patterns[i]))
      fatal("--metric=%s: these results have no such metric%s", patterns[i],
            suggest_metric(known, patterns[i], hint));
  }
  for (size_t i = 0; pattern_count == 0 && i < COUNT_OF(usual); i++)
    choose_metrics(&comparison, known, usual[i]);
  for (size_t i = 0; i < rule_count; i++)
    if (!json_object_get(known, rules[i].metric))
      suggest_metric(known, rules[i].metric, rules[i].hint);
  json_decref(known);

  refuse_unlike_counts(&comparison);
  format->write(&comparison);
  (void)fflush(stdout);
  if (plot)
    write_plot(&comparison, plot);
  return rule_count > 0 ? gate_judge(&comparison, rules, rule_count) : EXIT_FINE;
}

const struct command compare_command = {
    .name = "compare",
    .usage = "[OPTIONS] BASE NEW [MORE...]",
    .summary = "Compare results, and gate on the changes",
    .details = "Each set is a JSON report, a folder of them, or a nofib log. Programs are matched "
               "by name, and reports of one program are its repeats, which must all be of one "
               "command.",
    .options = options,
    .run = run};
