/* papirts compare: what changed between sets of results, and whether that is allowed. */
#include "command.h"

#include "base/suggestion.h"
#include "compare/gate.h"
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
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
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
static bool choose_metrics(struct comparison *comparison, const struct ordered *known,
                           const char *pattern) {
  bool found = false;
  FOR_EACH_KEY(metric, known) {
    if (fnmatch(pattern, metric, FNM_NOESCAPE) == 0) {
      ordered_put(comparison->metrics, metric, NULL);
      found = true;
    }
  }
  return found;
}

/* Fills in and returns `hint`, of REASON_SIZE. */
static const char *suggest_metric(const struct ordered *known, const char *typed, char *hint) {
  struct suggestion nearest = {.typed = typed};
  FOR_EACH_KEY(metric, known) {
    suggestion_consider(&nearest, metric);
  }
  text_set(hint, REASON_SIZE, "%s", suggestion_hint(&nearest));
  return hint;
}

static struct ordered *metrics_of_any_program(const struct comparison *comparison) {
  struct ordered *known = ordered_new(NULL);
  for (size_t set = 0; set < comparison->set_count; set++)
    FOR_EACH_KEY(name, comparison->sets[set].programs) {
      const struct ordered *metrics = results_find(&comparison->sets[set], name)->metrics;
      FOR_EACH_KEY(metric, metrics) {
        ordered_put(known, metric, ordered_get(metrics, metric));
      }
    }
  return known;
}

static void refuse_unlike_counts(const struct comparison *comparison) {
  for (size_t set = 1; set < comparison->set_count; set++)
    FOR_EACH_KEY(metric, comparison->metrics) {
      FOR_EACH_KEY(program, comparison->programs) {
        struct change change = comparison_change(comparison, set, program, metric);
        if (change.obstacle == OBSTACLE_OTHER_BASIS)
          fatal("cannot compare %s of %s: %s", metric, program, change.problem);
      }
    }
}

/* What the options ask for. */
struct request {
  const struct format *format;
  const char *plot;
  GArray *rules;                 /* of struct rule */
  GPtrArray *patterns, *ignored; /* of metrics and of arguments; the second ends with NULL */
};

static void read_options(struct request *request, int argc, char **argv) {
  *request = (struct request){.format = formats,
                              .rules = g_array_new(FALSE, FALSE, sizeof(struct rule)),
                              .patterns = g_ptr_array_new(),
                              .ignored = g_ptr_array_new()};
  int plots = 0;
  for (int option = 0; (option = command_next_option(&compare_command, argc, argv)) >= 0;) {
    if (option == FORMAT) {
      request->format = find_format(optarg);
    } else if (option == METRIC) {
      g_ptr_array_add(request->patterns, optarg);
    } else if (option == IGNORE_ARGUMENT) {
      g_ptr_array_add(request->ignored, optarg);
    } else if (option == PLOT) {
      if (++plots > 1)
        usage_error(&compare_command, "give --plot only once");
      request->plot = optarg;
      gnuplot_check(request->plot);
    } else {
      struct rule rule = parse_rule(optarg);
      g_array_append_val(request->rules, rule);
    }
  }
  g_ptr_array_add(request->ignored, NULL);
}

/* Chooses the metrics to show, and gives a hint to each rule whose metric no program has. */
static void match_metrics(struct comparison *comparison, const struct request *request) {
  static const char *const usual[] = {"total:bytes-allocated", "mutator:*", "gc:*", "total:*"};
  struct ordered *known = metrics_of_any_program(comparison);
  for (size_t i = 0; i < request->patterns->len; i++) {
    const char *pattern = request->patterns->pdata[i];
    char hint[REASON_SIZE];
    if (!choose_metrics(comparison, known, pattern))
      fatal("--metric=%s: these results have no such metric%s", pattern,
            suggest_metric(known, pattern, hint));
  }
  for (size_t i = 0; request->patterns->len == 0 && i < G_N_ELEMENTS(usual); i++)
    choose_metrics(comparison, known, usual[i]);
  for (size_t i = 0; i < request->rules->len; i++) {
    struct rule *rule = &g_array_index(request->rules, struct rule, i);
    if (!ordered_get(known, rule->metric))
      suggest_metric(known, rule->metric, rule->hint);
  }
  ordered_free(known);
}

static int run(int argc, char **argv) {
  static struct request request;
  static struct comparison comparison;
  read_options(&request, argc, argv);
  if (argc - optind < 2)
    usage_error(&compare_command, "give a baseline and at least one more set of results");

  char **paths = argv + optind;
  size_t set_count = (size_t)(argc - optind);
  struct results *sets = g_new(struct results, set_count);
  for (size_t set = 0; set < set_count; set++) {
    GError *error = NULL;
    results_init(&sets[set], paths[set]);
    sets[set].ignored_arguments = (const char *const *)request.ignored->pdata;
    if (!results_load(&sets[set], paths[set], &error))
      fatal("%s", error->message);
  }
  comparison_init(&comparison, sets, set_count);
  match_metrics(&comparison, &request);
  refuse_unlike_counts(&comparison);
  request.format->write(&comparison);
  (void)fflush(stdout);
  if (request.plot)
    write_plot(&comparison, request.plot);
  if (request.rules->len == 0)
    return EXIT_FINE;
  return gate_judge(&comparison, &g_array_index(request.rules, struct rule, 0), request.rules->len);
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
