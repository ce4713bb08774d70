/* papirts report: prints a saved report, or the sum of many. */
#include "command.h"

#include "report/writers.h"
#include "results/identity.h"
#include "results/input.h"
#include "results/merge.h"
#include "results/reader.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

struct merging {
  size_t count;
  struct report_sum *sum;
  GHashTable *seen_runs;
  GHashTable *programs; /* the names of those in the sum */
  size_t job_programs;  /* how many a folder of papirts bench should have */
};

static void warn_of_bad_ending(struct report *report, const char *path) {
  if (report->program.signal)
    report_warn(report, "signal %d (%s) ended the run of %s, so its counts stop there",
                report->program.signal, strsignal(report->program.signal), path);
  else if (report->program.exit_status)
    report_warn(report, "the run of %s exited with %d", path, report->program.exit_status);
}

static bool has_counts(const struct report *report) {
  for (size_t i = 0; i < report->event_count; i++)
    if (report->events[i].status != STATUS_UNAVAILABLE && report->total.counts[i].known)
      return true;
  return false;
}

/* A run that was cut short is still worth its counts, if it has any. */
static void refuse_failed_run(const struct stored_run *run, const char *path) {
  const struct report *report = &run->report;
  if (run->failure)
    fatal("%s records a run that failed: %s", path, run->failure);
  if (has_counts(report))
    return;
  const char *reason = report->event_count > 0 && report->events[0].reason[0]
                           ? report->events[0].reason
                           : "none were recorded";
  if (report->program.signal)
    fatal("signal %d (%s) ended the run of %s, and it has no counts: %s", report->program.signal,
          strsignal(report->program.signal), path, reason);
  if (report->program.exit_status)
    fatal("the run of %s exited with %d, and it has no counts: %s", path,
          report->program.exit_status, reason);
}

static bool add_file(const char *path, void *context, GError **error) {
  struct merging *merging = context;
  g_autofree char *text = input_try_read(path, error);
  struct stored_run *run = text ? stored_run_parse(path, text, error) : NULL;
  if (!run)
    return false;
  refuse_failed_run(run, path);
  g_hash_table_add(merging->programs, g_strdup(run->report.program.name));
  g_autofree char *identity = stored_run_identity(run);
  const char *original = seen_runs_add(merging->seen_runs, identity, path);
  if (original) {
    message("%s is the same run as %s, and is left out", path, original);
    stored_run_free(run);
    return true;
  }
  warn_of_bad_ending(&run->report, path);
  merging->job_programs = MAX(merging->job_programs, run->job_programs);
  if (merging->count++ == 0) {
    merging->sum = report_sum_new(run);
    return true;
  }
  bool added = report_sum_add(merging->sum, run, error);
  g_prefix_error(error, "cannot add %s to the reports before it: ", path);
  return added;
}

static void add_path(struct merging *merging, const char *path) {
  GError *error = NULL;
  merging->job_programs = 0;
  g_hash_table_remove_all(merging->programs);
  if (!input_visit(path, add_file, merging, &error))
    fatal("%s", error->message);
  unsigned found = g_hash_table_size(merging->programs);
  if (found < merging->job_programs && g_file_test(path, G_FILE_TEST_IS_DIR))
    report_warn(&merging->sum->run->report,
                "the job in %s is not finished: it has runs of %u of its %zu programs", path, found,
                merging->job_programs);
}

/* The reader has the last word, so that no limit of its can be overlooked here. */
static void print_sum_as_json(const struct report *report) {
  char *text = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&text, &size);
  if (!memory || !report_write_json(report, memory) || fclose(memory) != 0)
    fatal("there is not enough memory to write the sum");
  if (size > (size_t)MAX_INPUT_MEBIBYTES << 20)
    fatal("the sum would be larger than the %d MiB that papirts reads; add up fewer reports, or "
          "print it as text",
          MAX_INPUT_MEBIBYTES);
  GError *error = NULL;
  struct stored_run *read_back = stored_run_parse("the sum", text, &error);
  if (!read_back)
    fatal("%s", error->message);
  stored_run_free(read_back);
  (void)fwrite(text, 1, size, stdout);
  free(text);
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
  merging.programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  merging.seen_runs = seen_runs_new();
  for (int i = optind; i < argc; i++)
    add_path(&merging, argv[i]);

  const struct report *report = &merging.sum->run->report;
  if (!as_json) {
    print_line("%s, %zu report%s%s", report->program.name, merging.count,
               merging.count > 1 ? "s added up" : "",
               report->program.signal ? "; cut short by a signal" : "");
    putchar('\n');
    report_write_summary(report, stdout);
  } else if (merging.count > 1) {
    print_sum_as_json(report);
  } else { /* as it is, with the fields that we do not know */
    json_dumpf(merging.sum->run->document, stdout, JSON_INDENT(2));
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
