/* Turns a process's ledger into the same reports that a linked program writes. */
#include "run/reports.h"

#include "command.h"
#include "identity.h"
#include "report/output.h"
#include "run/totals.h"
#include "sample/monitoring.h"
#include "tally.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct report report;
static struct outputs outputs;

static bool prepare(const struct options *options, char **argv, pid_t pid, char *error) {
  free(report.regions);
  memset(&report, 0, sizeof report);
  identify_program(&report, argv);
  identify_machine(&report);
  report.program.pid = pid;
  return outputs_prepare(&outputs, options, &report, error);
}

void reports_check(const struct options *options, char **argv) {
  char error[REASON_SIZE];
  if (!prepare(options, argv, 0, error))
    fatal("%s", error);
}

bool reports_go_to(int descriptor) {
  struct stat file;
  if (fstat(descriptor, &file) != 0)
    return false;
  for (int kind = 0; kind < OUTPUT_KINDS; kind++)
    if (outputs.paths[kind][0] && outputs.descriptors[kind].st_dev == file.st_dev &&
        outputs.descriptors[kind].st_ino == file.st_ino)
      return true;
  return false;
}

static const char *unless_empty(const char *text) {
  return text[0] ? text : NULL;
}

static void name_host(const struct process_identity *identity) {
  const char *kind_names[MAX_KINDS + 1] = {NULL};
  for (size_t kind = 0; kind < MAX_KINDS; kind++)
    kind_names[kind] = unless_empty(identity->kind_names[kind]);
  identify_host(&report, &(papirts_config){.host_name = identity->host_name,
                                           .host_version = unless_empty(identity->host_version),
                                           .host_note = unless_empty(identity->host_note),
                                           .kind_label = unless_empty(identity->kind_label),
                                           .kind_names = kind_names});
}

void report_process(const struct options *options, struct ledger *ledger, struct slot *slot,
                    char **argv, pid_t pid, int signal) {
  char error[REASON_SIZE];
  if (slot)
    monitor_stop(&slot->journal, JOURNAL_ENDED);
  if (!prepare(options, argv, pid, error)) {
    message("%s", error);
    return;
  }
  report.program.signal = signal;
  tally(ledger, &report);
  if (slot)
    monitor_report(&slot->journal, &report);
  else if (monitor_is_wanted(options))
    message("there is no profile or trace: papirts could not get into the program, as happens with "
            "one that is static or setuid");
  if (slot && slot->identity.has_runtime)
    name_host(&slot->identity);
  else
    totals_unsplit(&report, slot ? unless_empty(slot->identity.host_note) : NULL);
  outputs_write(&outputs, &report);
}

char *pattern_for_children(const char *pattern) {
  bool has_pid = false;
  for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
    has_pid = has_pid || at[1] == 'p';
  if (has_pid || !pattern[0] || starts_with(pattern, "/dev/"))
    return format_text("%s", pattern);
  const char *extension = strrchr(basename(pattern), '.');
  extension = extension ? extension : pattern + strlen(pattern);
  return format_text("%.*s-%%p%s", (int)(extension - pattern), pattern, extension);
}

void report_child(const struct launch *launch, struct slot *slot, pid_t pid) {
  char *word = slot->identity.arguments;
  if (!slot->ledger.finished && (kill(pid, 0) == 0 || errno != ESRCH)) {
    message("child %d (%s) is still running, so it gets no report", pid, word);
    return;
  }
  struct options own = launch->options;
  memcpy(own.files, launch->childrens_files, sizeof own.files);
  char **argv = need(calloc(slot->identity.argument_count + 1, sizeof *argv));
  for (size_t i = 0; i < slot->identity.argument_count; i++, word += strlen(word) + 1)
    argv[i] = word;
  if (own.summary && !own.files[OUTPUT_SUMMARY][0])
    message("child %d (%s):", pid, slot->identity.arguments);
  report_process(&own, &slot->ledger, slot, argv, pid, 0);
  free(argv);
}
