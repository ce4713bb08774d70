/* The perf source's planning: which kernel events stand for each event, and in which groups. */
#ifndef PAPIRTS_PERF_GROUPS_H
#define PAPIRTS_PERF_GROUPS_H

#include "papi/descriptors.h"
#include "papi/plan.h"

enum { MAX_GROUP_SIZE = 16, MAX_GROUPS = 48 };

/* Kernel events that are on the counters at the same times. */
struct perf_group {
  size_t size;
  bool from_outside; /* it starts at exec, and follows new threads and children */
  struct perf_member {
    uint32_t type;
    uint64_t config;
    bool in_kernel;
  } members[MAX_GROUP_SIZE];
};

struct perf_layout {
  size_t group_count;
  struct perf_group groups[MAX_GROUPS];
};

bool perf_offer(const struct plan *plan, struct planned_event *event);
void perf_lay_out(struct plan *plan, struct perf_layout *layout);

/* Gives the request the kernel events that stand for `event`, or else its problem. */
bool perf_sampled_codes(const struct plan *plan, const struct planned_event *event,
                        struct sample_request *request);

/* Opens and starts a group for a thread. On failure, what was opened stays in the set. */
bool perf_group_open(const struct perf_group *group, int tid, struct descriptor_set *set);

#endif
