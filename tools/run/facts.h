/* What the launcher can add to the facts that its program observed. */
#ifndef PAPIRTS_RUN_FACTS_OF_LAUNCH_H
#define PAPIRTS_RUN_FACTS_OF_LAUNCH_H

#include "run/child.h"
#include "session/launch.h"

/* For a child that has been reaped. With `was_replaced`, the facts are those of an earlier program
 * in the same process. `name` is what was executed. */
void facts_complete(struct run_facts *facts, const struct launch *launch, const struct child *child,
                    bool was_replaced, const char *name);

#endif
