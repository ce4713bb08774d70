/* The `run` of a JSON report: what really ran. */
#ifndef PAPIRTS_READ_FACTS_H
#define PAPIRTS_READ_FACTS_H

#include "protocol/run_facts.h"
#include "results/fields.h"

/* The caller frees, even if a field was refused. */
struct run_facts *read_facts(struct node object);

#endif
