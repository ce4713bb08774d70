/* papirts report: prints a saved report, or the sum of many. */
#include "command.h"

#include "report/writers.h"
#include "results/input.h"
#include "results/merge.h"
#include "results/reader.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

struct merging {
  size_t count;
  struct stored_run first, next; /* the first holds the sum */
  json_t *documents;             /* the sum may point into any of them */
};

static void add_file(const char *path, void *context) {
  struct merging *merging = context;
  struct stored_run *run = merging->count++ ? &merging->next : &merging->first;
  char error[REASON_SIZE], *text = input_read(path);
  stored_run_parse(run, path, text);
  free(text);
  if (run->failure)
    fatal("%s records a run that failed: %s", path, run->failure);
  if (run->report.program.signal)
    report_warn(&run->report, "signal %d (%s) ended the run of %s, so its counts stop there",
                run->report.program.signal, strsignal(run->report.program.signal), path);
  else if (run->report.program.exit_status)
    report_warn(&run->report, "the run of %s exited with %d", path,
                run->report.program.exit_status);
  if (run == &merging->first)
    return;
  if (!report_merge(&merging->first, &run->report, error))
    fatal("cannot add %s to the reports before it: %s", path, error);
  json_array_append(merging->documents, run->document);
  stored_run_free(run);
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
  merging.documents = need(json_array());
  for (int i = optind; i < argc; i++)
    input_visit(argv[i], add_file, &merging);

  const struct report *report = &merging.first.report;
  if (!as_json) {
    print_line("%s, %zu report%s%s", report->program.name, merging.count,
               merging.count > 1 ? "s added up" : "",
               report->program.signal ? "; cut short by a signal" : "");
    putchar('\n');
    report_write_summary(report, stdout);
  } else if (merging.count > 1) {
    report_write_json(report, stdout);
  } else { /* as it is, with the fields that we do not know */
    json_dumpf(merging.first.document, stdout, JSON_INDENT(2));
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
