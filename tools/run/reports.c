/* Turns a process's ledger into the same reports that a linked program writes. */
#include "run/reports.h"

#include "base/file.h"
#include "built.h"
#include "command.h"
#include "run/patience.h"
#include "session/monitoring.h"
#include "session/reporting.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

static struct reporting reporting;

void reports_check(const struct options *options, char **argv) {
  char error[REASON_SIZE];
  if (!reporting_prepare(&reporting, options, argv, 0, error))
    fatal("%s", error);
}

bool reports_go_to(int descriptor) {
  const struct outputs *outputs = &reporting.outputs;
  struct stat file;
  if (fstat(descriptor, &file) != 0)
    return false;
  for (int kind = 0; kind < OUTPUT_KINDS; kind++)
    if (outputs->paths[kind][0] && is_same_file(&outputs->descriptors[kind], &file))
      return true;
  return false;
}

static bool monitor_writes_to_pipe(const struct outputs *outputs) {
  mode_t profile = outputs->descriptors[OUTPUT_PROFILE].st_mode;
  mode_t trace = outputs->descriptors[OUTPUT_TRACE].st_mode;
  return (profile && !S_ISREG(profile)) || (trace && !S_ISREG(trace));
}

static void write_report(void) {
  patience_while_writing(true);
  reporting_write(&reporting);
  patience_while_writing(false);
}

static void explain_missing_runtime(struct host_identity *host) {
  TEXT_SET(host->note,
           "papirts found no runtime that it knows, so these are totals. To split them, link a "
           "Haskell program with papirts-ghc, call the papirts API from another collector, or give "
           "--children if the runtime is in a child process.");
  if (PAPIRTS_HOSTS_LEFT_OUT[0])
    TEXT_APPEND(host->note, " This papirts was built without these hosts: %s.",
                PAPIRTS_HOSTS_LEFT_OUT);
}

/* `status` is NULL for a child, since only its parent learns how that ended. */
static bool make_report(const struct options *options, char **argv, pid_t pid, const int *status,
                        struct remains remains, struct host_identity *host) {
  char error[REASON_SIZE];
  memset(&reporting.report, 0, sizeof reporting.report);
  if (!reporting_prepare(&reporting, options, argv, pid, error)) {
    message("%s", error);
    return false;
  }
  if (status) {
    reporting.report.program.signal = WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
    reporting.report.program.has_exited = WIFEXITED(*status);
    reporting.report.program.exit_status = WEXITSTATUS(*status);
  }
  if (!host->is_split && !host->note[0])
    explain_missing_runtime(host);
  remains.host = host;
  return reporting_tally(&reporting, &remains);
}

/* A wrapper may run a few small commands before it executes the program; they are let pass. */
static uint64_t wrappers_time(const struct launch *launch, const struct run_facts *facts) {
  enum { NOTICEABLE_NANOSECONDS = 10000000 };
  uint64_t earlier = facts->earlier_children_cpu_time;
  uint64_t time = earlier - MIN(earlier, launch->starters_cpu_time);
  return time < NOTICEABLE_NANOSECONDS ? 0 : time;
}

static bool read_area(const struct launch *launch, const struct options *options,
                      struct process_area *area, char **argv, pid_t pid, const int *status) {
  patience_await_monitor(&area->journal, monitor_writes_to_pipe(&reporting.outputs));
  struct remains remains = {
      .ledger = area_ledger(area),
      .journal = &area->journal,
      .facts = &area->facts,
      .uncounted = {.children_time = area->facts.children_cpu_time,
                    .lost_children = area->facts.lost_children,
                    .remedy = launch->follows_children
                                  ? "each that has a known runtime has its own report"
                                  : "--children reports each that has a known runtime",
                    .wrappers_time = status ? wrappers_time(launch, &area->facts) : 0}};
  return make_report(options, argv, pid, status, remains, &area->identity.host);
}

void report_from_inside(const struct launch *launch, struct process_area *area, char **argv,
                        const struct child *child) {
  if (!read_area(launch, &launch->options, area, argv, child->pid, &child->status))
    return;
  write_report();
}

void report_from_outside(const struct launch *launch, struct ledger *ledger,
                         struct process_area *area, bool was_replaced, char **argv,
                         const struct child *child) {
  static const char not_entered[] =
      "papirts could not get into the program, or the last that it executed, so these are totals. "
      "That happens to one that is static or setuid, or has lost its environment. Link it with "
      "papirts, as papirts-ghc does, and give it the flags directly.";
  patience_await_monitor(&area->journal, monitor_writes_to_pipe(&reporting.outputs));
  if (!was_replaced && monitor_is_wanted(&launch->options))
    message("there is no profile or trace: papirts could not get into the program, as happens with "
            "one that is static or setuid");
  struct host_identity host = {.is_split = false};
  TEXT_SET(host.note, "%s",
           was_replaced || area->identity.argument_count == 0 ? not_entered
                                                              : area->identity.host.note);
  if (launch->stays_outside)
    TEXT_SET(host.note, "The program was timed untouched, so these are totals.");
  /* The profile of an earlier program holds good up to the exec, and says that it ends there. */
  struct remains remains = {
      .ledger = ledger,
      .journal = was_replaced ? &area->journal : NULL,
      .facts = &area->facts,
      .uncounted = {.children_time = area->facts.unwaited_children_cpu_time,
                    .lost_children = area->facts.lost_children,
                    .remedy = "totals include only those that the program waits for"}};
  if (make_report(&launch->options, argv, child->pid, &child->status, remains, &host))
    write_report();
}

char *pattern_for_children(const char *pattern) {
  bool has_pid = false;
  for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
    has_pid = has_pid || at[1] == 'p';
  if (has_pid || !pattern[0] || starts_with(pattern, "/dev/"))
    return g_strdup(pattern);
  const char *extension = strrchr(basename(pattern), '.');
  extension = extension ? extension : pattern + strlen(pattern);
  return g_strdup_printf("%.*s-%%p%s", (int)(extension - pattern), pattern, extension);
}

void report_child(const struct launch *launch, struct process_area *area, pid_t pid) {
  char *word = area->identity.arguments;
  if (!ledger_is_finished(area_ledger(area)) && (kill(pid, 0) == 0 || errno != ESRCH)) {
    message("child %d (%s) is still running, so it gets no report", pid, word);
    return;
  }
  struct options own = launch->options;
  memcpy(own.files, launch->childrens_files, sizeof own.files);
  char **argv = g_new0(char *, area->identity.argument_count + 1);
  for (size_t i = 0; i < area->identity.argument_count; i++, word += strlen(word) + 1)
    argv[i] = word;
  if (own.summary && !own.files[OUTPUT_SUMMARY][0])
    message("child %d (%s):", pid, area->identity.arguments);
  if (read_area(launch, &own, area, argv, pid, NULL))
    write_report();
  g_free(argv);
}
