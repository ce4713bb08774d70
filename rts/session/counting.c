/* The order in which counting starts and stops. */
#include "session/counting.h"

#include "papi/planner.h"
#include "session/observing.h"
#include "session/restart.h"

bool counting_plan(struct ledger *ledger, const struct options *options, bool may_restart,
                   char *error) {
  const char *why_not_restarted =
      may_restart ? restart_if_needed(options)
                  : "this program does not allow a restart under the simulator at this point; give "
                    "the flags on its command line, or have its host set PAPIRTS_MAY_RESTART";
  return planner_make(ledger_plan(ledger), options, why_not_restarted, error);
}

struct journal *counting_start(struct ledger *ledger, struct run_facts *facts,
                               const struct monitor_task *task) {
  const struct plan *plan = ledger_plan(ledger);
  bool needs_monitor = plan->sample.event[0] || task->trace_file[0];
  struct journal *journal = needs_monitor ? monitor_start(plan, task) : NULL;
  observing_start(facts);
  ledger_start(ledger, journal && journal->state == JOURNAL_WATCHED ? journal : NULL);
  return journal;
}

struct ledger *counting_stop(bool closing) {
  struct ledger *ledger = ledger_stop(closing);
  if (closing)
    observing_look_again();
  observing_end();
  return ledger;
}
