/* Turns a process's ledger into the same reports that a linked program writes. */
#include "run/reports.h"

#include "base/file.h"
#include "command.h"
#include "report/output.h"
#include "run/totals.h"
#include "session/monitoring.h"
#include "tally/identity.h"
#include "tally/tally.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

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
    if (outputs.paths[kind][0] && is_same_file(&outputs.descriptors[kind], &file))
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

static bool begin_report(const struct options *options, struct ledger *ledger, char **argv,
                         pid_t pid, const int *status) {
  char error[REASON_SIZE];
  if (!prepare(options, argv, pid, error)) {
    message("%s", error);
    return false;
  }
  if (status) { /* only its parent learns how a child ended */
    report.program.signal = WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
    report.program.has_exited = WIFEXITED(*status);
    report.program.exit_status = WEXITSTATUS(*status);
  }
  tally(ledger, &report);
  return true;
}

static bool read_slot(const struct options *options, struct slot *slot, char **argv, pid_t pid,
                      const int *status) {
  monitor_stop(&slot->journal, JOURNAL_ENDED);
  if (!begin_report(options, &slot->ledger, argv, pid, status))
    return false;
  monitor_report(&slot->journal, &report);
  if (slot->identity.has_runtime)
    name_host(&slot->identity);
  else
    totals_unsplit(&report, unless_empty(slot->identity.host_note));
  return true;
}

/* A split report is of its runtime's process. Totals are taken to be of the whole command. */
static void warn_of_children(const struct launch *launch, const struct child *child) {
  /* The simulator's own time says nothing of the program's share, so there any child counts. */
  enum { NOTICEABLE_NANOSECONDS = 10000000, NOTICEABLE_PERCENT = 2, ANY_NANOSECONDS = 500000 };
  uint64_t time =
      child->childrens_cpu_time - MIN(child->childrens_cpu_time, launch->starters_cpu_time);
  if (report.simulated ? time < ANY_NANOSECONDS
                       : time < NOTICEABLE_NANOSECONDS ||
                             100 * time < NOTICEABLE_PERCENT * cpu_time_in(&child->usage))
    return;
  report_warn(&report, "child processes used %.0f ms of CPU time, and are not in these counts; %s",
              (double)time / 1e6,
              launch->follows_children ? "each that has a known runtime has its own report"
                                       : "--children reports each that has a known runtime");
  if (!report_is_split(&report))
    totals_lack_children(&report);
}

void report_from_inside(const struct launch *launch, struct slot *slot, char **argv,
                        const struct child *child) {
  if (!read_slot(&launch->options, slot, argv, child->pid, &child->status))
    return;
  warn_of_children(launch, child);
  outputs_write(&outputs, &report);
}

void report_from_outside(const struct launch *launch, struct ledger *ledger, struct slot *slot,
                         bool was_replaced, char **argv, const struct child *child) {
  static const char not_entered[] =
      "papirts could not get into the program, or the last that it executed, so these are totals. "
      "That happens to one that is static or setuid, or has lost its environment. Link it with "
      "papirts, as papirts-ghc does, and give it the flags directly.";
  monitor_stop(&slot->journal, JOURNAL_ENDED);
  if (!begin_report(&launch->options, ledger, argv, child->pid, &child->status))
    return;
  if (was_replaced) /* the profile holds good up to the exec, and says that it ends there */
    monitor_report(&slot->journal, &report);
  else if (monitor_is_wanted(&launch->options))
    message("there is no profile or trace: papirts could not get into the program, as happens with "
            "one that is static or setuid");
  totals_unsplit(&report, was_replaced || slot->identity.argument_count == 0
                              ? not_entered
                              : unless_empty(slot->identity.host_note));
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
  if (read_slot(&own, slot, argv, pid, NULL))
    outputs_write(&outputs, &report);
  free(argv);
}
