/* Which CPU this is, and which core PMUs the kernel offers for it. */
#ifndef PAPIRTS_CPU_H
#define PAPIRTS_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bits: cores in one family give the same meaning to the raw codes in the catalogue. */
enum cpu_family {
  FAMILY_SKYLAKE = 1 << 0,      /* to Cascade Lake and Comet Lake */
  FAMILY_ICE_LAKE = 1 << 1,     /* also Tiger Lake and Rocket Lake */
  FAMILY_GOLDEN_COVE = 1 << 2,  /* Sapphire to Granite Rapids; P-cores of Alder to Meteor Lake */
  FAMILY_LION_COVE = 1 << 3,    /* P-cores of Lunar and Arrow Lake */
  FAMILY_COUGAR_COVE = 1 << 4,  /* P-cores of Panther Lake */
  FAMILY_COYOTE_COVE = 1 << 5,  /* P-cores of Nova Lake */
  FAMILY_GRACEMONT = 1 << 6,    /* E-cores of Alder and Raptor Lake */
  FAMILY_CRESTMONT = 1 << 7,    /* E-cores of Meteor Lake; Sierra Forest and Grand Ridge */
  FAMILY_SKYMONT = 1 << 8,      /* E-cores of Lunar and Arrow Lake */
  FAMILY_DARKMONT = 1 << 9,     /* E-cores of Panther Lake; Clearwater Forest */
  FAMILY_ARCTIC_WOLF = 1 << 10, /* E-cores of Nova Lake */
  FAMILY_OTHER_INTEL = 1 << 11,
  FAMILY_ZEN1 = 1 << 12,
  FAMILY_ZEN2 = 1 << 13,
  FAMILY_ZEN3 = 1 << 14,
  FAMILY_ZEN4 = 1 << 15,
  FAMILY_ZEN5 = 1 << 16, /* also Zen 6 */
  FAMILY_ARM = 1 << 17,  /* the common events of PMUv3 */
  FAMILY_OTHER = 1 << 18
};

enum { MAX_CORE_TYPES = 4 };

struct core_type {
  char pmu_name[64];
  uint32_t pmu_type; /* perf_event_attr.type for raw codes */
  enum cpu_family family;
};

struct cpu {
  char name[128];
  char model[64]; /* the numbers by which its family was chosen; empty if the name has them */
  size_t core_type_count; /* more than one on a hybrid CPU; never 0 */
  struct core_type core_types[MAX_CORE_TYPES];
};

const struct cpu *cpu_identify(void);

/* The CPUs of a core type, as a list such as "0-3,8". False if the PMU serves them all. */
bool core_cpu_list(const struct core_type *core, char *list, size_t size);

/* An Arm PMU accepts any code, and counts 0 for one that it does not implement. The kernel lists
 * the common events that it does implement. */
bool core_lacks_event(const struct core_type *core, const char *name);

#endif
