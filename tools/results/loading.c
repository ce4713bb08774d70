/* Tells a report from a log, and turns a report's counts into observations. */
#include "results/loading.h"

#include "command.h"
#include "report/json_text.h"
#include "results/command_line.h"
#include "results/input.h"
#include "results/nofib_log.h"
#include "results/profiles.h"
#include "results/reader.h"
#include "results/warnings.h"

#include <stdlib.h>
#include <string.h>

/* Without an event, of the figures that the runtime gives. */
static void describe_basis(const struct report *report, const struct report_event *event,
                           char *basis) {
  text_set(basis, REASON_SIZE, "%s", report->simulated ? "simulated with caches of" : "measured");
  for (int level = 0; report->simulated && level < SIM_CACHE_LEVELS; level++) {
    const struct sim_cache *cache = &report->simulated_caches[level];
    text_append(basis, REASON_SIZE, " %llu:%llu:%llu", cache->bytes, cache->ways,
                cache->line_bytes);
  }
  if (!event || report->simulated)
    return;
  const char *traits[] = {event->unit, event->domain, event->caveat};
  for (size_t i = 0; i < COUNT_OF(traits); i++)
    if (traits[i])
      text_append(basis, REASON_SIZE, ", %s", traits[i]);
}

/* What all the figures of one report share. */
struct origin {
  struct results *results;
  const struct report *report;
  bool repeatable;
  char caches[80];
  char bases[MAX_EVENTS][REASON_SIZE], runtime_basis[REASON_SIZE];
};

static void add_account(const struct origin *origin, const char *phase,
                        const struct report_account *account) {
  char metric[256], problem[2 * REASON_SIZE];
  for (size_t i = 0; i < origin->report->event_count; i++) {
    const struct report_event *event = &origin->report->events[i];
    struct observation observation = {.value = (double)account->counts[i].value,
                                      .basis = origin->bases[i],
                                      .repeatable = origin->repeatable,
                                      .caches = origin->caches[0] ? origin->caches : NULL,
                                      .scaled = event->status == STATUS_SCALED};
    if (event->status == STATUS_PARTIAL || event->status == STATUS_UNAVAILABLE) {
      TEXT_SET(problem, "it is %s: %s", status_names[event->status], event->reason);
      observation.problem = problem;
    } else if (!account->counts[i].known) {
      observation.problem = "it is not known in this phase";
    }
    TEXT_SET(metric, "%s:%s", phase, event->name);
    results_add(origin->results, origin->report->program.name, metric, observation);
  }
}

static void add_figure(const struct origin *origin, const char *metric, uint64_t value) {
  results_add(origin->results, origin->report->program.name, metric,
              (struct observation){.value = (double)value,
                                   .basis = origin->runtime_basis,
                                   .repeatable = origin->repeatable,
                                   .caches = origin->caches[0] ? origin->caches : NULL});
}

static void add_command(struct results *results, const struct stored_run *run) {
  if (!run->argv[0])
    return;
  /* The shards of a job may have run one executable from several checkouts. */
  if (run->job_programs > 0)
    run->argv[0] = basename(run->argv[0]);
  char *command = command_line_of_work(run->argv, results->ignored_arguments);
  results_add_command(results, run->report.program.name, command,
                      "compare each on its own, or give --ignore-argument");
  free(command);
}

static void add_report(struct results *results, const struct stored_run *run) {
  const struct report *report = &run->report;
  struct origin origin = {
      .results = results, .report = report, .repeatable = stored_run_repeats(run->document)};
  for (size_t i = 0; i < report->event_count; i++)
    describe_basis(report, &report->events[i], origin.bases[i]);
  describe_basis(report, NULL, origin.runtime_basis);
  for (int level = 0; level < SIM_CACHE_LEVELS; level++) {
    uint64_t real = report->machine.cache_bytes[level];
    results->cache_bytes[level] =
        (double)(report->simulated ? report->simulated_caches[level].bytes : real);
    if (!report->simulated && real > 0)
      TEXT_APPEND(origin.caches, "%s%llu", origin.caches[0] ? ":" : "", (unsigned long long)real);
  }
  add_command(results, run);
  if (report->program.has_exited)
    results_add_exit_status(results, report->program.name, report->program.exit_status);
  warnings_add(results, report);
  json_put(results->hosts, report->program.name, json_text(report->host.name));
  if (report->profile)
    profiles_add_run(results_entry(results->profiles, report->program.name), report);

  if (report->bytes_allocated > 0)
    add_figure(&origin, "total:bytes-allocated", report->bytes_allocated);
  if (report_is_split(report)) {
    add_figure(&origin, "gc:collections", report->phases[PHASE_GC].entries);
    if (report->phases[PHASE_GC].bytes_copied > 0)
      add_figure(&origin, "gc:bytes-copied", report->phases[PHASE_GC].bytes_copied);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
      add_account(&origin, phase_names[phase], &report->phases[phase]);
  }
  for (size_t kind = 0; kind < MAX_KINDS && report->kind_names[kind]; kind++) {
    char phase[64];
    TEXT_SET(phase, "gc.%s", report->kind_names[kind]);
    add_account(&origin, phase, &report->kinds[kind]);
  }
  add_account(&origin, "total", &report->total);
}

static void load_file(const char *path, void *context) {
  struct results *results = context;
  static struct stored_run run;
  char error[REASON_SIZE], *text = input_read(path);
  const char *extension = strrchr(path, '.');
  if (text[strspn(text, " \t\r\n")] == '{' || (extension && strcmp(extension, ".json") == 0)) {
    stored_run_parse(&run, path, text);
    if (run.failure)
      results_add_failure(results, run.report.program.name, run.failure);
    else if (run.report.program.signal)
      results_add_failure(results, run.report.program.name, "a signal ended it");
    else
      add_report(results, &run);
    if (run.job_programs > results->job_programs)
      results->job_programs = run.job_programs;
    stored_run_free(&run);
  } else if (!nofib_log_read(results, text, error)) {
    fatal("%s:%s", path, error);
  }
  free(text);
}

void results_load(struct results *results, const char *path) {
  if (!input_visit(path, load_file, results))
    results->job_programs = 0;
}
