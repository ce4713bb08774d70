/* Which CPU this is, and which core PMUs the kernel offers for it. */
#ifndef PAPIRTS_CPU_H
#define PAPIRTS_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bits: cores in one family give the same meaning to the raw codes in the catalogue. */
enum cpu_family {
  FAMILY_SKYLAKE = 1 << 0,     /* to Cascade Lake and Comet Lake */
  FAMILY_ICE_LAKE = 1 << 1,    /* also Tiger Lake and Rocket Lake */
  FAMILY_GOLDEN_COVE = 1 << 2, /* Sapphire to Granite Rapids; P-cores of Alder to Meteor Lake */
  FAMILY_GRACEMONT = 1 << 3,   /* E-cores of the same; Sierra Forest */
  FAMILY_OTHER_INTEL = 1 << 4,
  FAMILY_ZEN2 = 1 << 5,
  FAMILY_ZEN3 = 1 << 6,
  FAMILY_ZEN4 = 1 << 7,
  FAMILY_ZEN5 = 1 << 8,
  FAMILY_ARM = 1 << 9, /* the common events of PMUv3 */
  FAMILY_OTHER = 1 << 10
};

enum { MAX_CORE_TYPES = 4 };

struct core_type {
  char pmu_name[64];
  uint32_t pmu_type; /* perf_event_attr.type for raw codes */
  enum cpu_family family;
};

struct cpu {
  char name[128];
  size_t core_type_count; /* more than one on a hybrid CPU; never 0 */
  struct core_type core_types[MAX_CORE_TYPES];
};

const struct cpu *cpu_identify(void);

/* An Arm PMU accepts any code, and counts 0 for one that it does not implement. The kernel lists
 * the common events that it does implement. */
bool core_lacks_event(const struct core_type *core, const char *name);

#endif
