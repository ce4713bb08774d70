/* papirts report: prints a saved report, or the sum of many. */
#include "command.h"

#include "report/writers.h"
#include "results/input.h"
#include "results/merge.h"
#include "results/reader.h"

#include <getopt.h>
#include <string.h>

struct merging {
  size_t count;
  struct stored_run *sum; /* the first report, to which the others are added */
  GPtrArray *documents;   /* of the others, since the sum may point into any of them */
};

static void warn_of_bad_ending(struct report *report, const char *path) {
  if (report->program.signal)
    report_warn(report, "signal %d (%s) ended the run of %s, so its counts stop there",
                report->program.signal, strsignal(report->program.signal), path);
  else if (report->program.exit_status)
    report_warn(report, "the run of %s exited with %d", path, report->program.exit_status);
}

static bool add_file(const char *path, void *context, GError **error) {
  struct merging *merging = context;
  g_autofree char *text = input_try_read(path, error);
  struct stored_run *run = text ? stored_run_parse(path, text, error) : NULL;
  if (!run)
    return false;
  if (run->failure)
    fatal("%s records a run that failed: %s", path, run->failure);
  warn_of_bad_ending(&run->report, path);
  if (merging->count++ == 0) {
    merging->sum = run;
    return true;
  }
  bool added = report_merge(merging->sum, &run->report, error);
  g_prefix_error(error, "cannot add %s to the reports before it: ", path);
  g_ptr_array_add(merging->documents, json_incref(run->document));
  stored_run_free(run);
  return added;
}

static int run(int argc, char **argv) {
  static struct merging merging;
  bool as_json = false;
  while (command_next_option(&report_command, argc, argv) >= 0) {
    as_json = strcmp(optarg, "json") == 0;
    if (!as_json && strcmp(optarg, "text") != 0)
      usage_error(&report_command, "--format=%s: the formats are text and json", optarg);
  }
  if (optind == argc)
    usage_error(&report_command, "give a report, or a folder of them");
  merging.documents = g_ptr_array_new();
  GError *error = NULL;
  for (int i = optind; i < argc; i++)
    if (!input_visit(argv[i], add_file, &merging, &error))
      fatal("%s", error->message);

  const struct report *report = &merging.sum->report;
  if (!as_json) {
    print_line("%s, %zu report%s%s", report->program.name, merging.count,
               merging.count > 1 ? "s added up" : "",
               report->program.signal ? "; cut short by a signal" : "");
    putchar('\n');
    report_write_summary(report, stdout);
  } else if (merging.count > 1) {
    report_write_json(report, stdout);
  } else { /* as it is, with the fields that we do not know */
    json_dumpf(merging.sum->document, stdout, JSON_INDENT(2));
    putchar('\n');
  }
  return EXIT_FINE;
}

static const struct command_option options[] = {
    {"format", "FORMAT", "text (the default) or json.", "text json"}, {NULL, NULL, NULL, NULL}};

const struct command report_command = {
    .name = "report",
    .usage = "[OPTIONS] REPORT...",
    .summary = "Print a saved report, or the sum of many",
    .details = "Each REPORT is a JSON report or a folder of them, such as those of a job's ranks.",
    .options = options,
    .run = run};
