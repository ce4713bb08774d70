/* Identifies the CPU from /proc/cpuinfo and the PMUs from /sys. */
#include "events/cpu.h"

#include "base/message.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* A model that is not listed gets the kernel's generic events: raw codes do change meaning. */
static const struct model_range {
  const char *vendor;
  long number, first_model, last_model;
  enum cpu_family family;
} model_ranges[] = {
#define INTEL(model, family)                                                                       \
  { "GenuineIntel", 6, model, model, family }
    INTEL(0x4e, FAMILY_SKYLAKE),
    INTEL(0x55, FAMILY_SKYLAKE),
    INTEL(0x5e, FAMILY_SKYLAKE),
    INTEL(0x8e, FAMILY_SKYLAKE),
    INTEL(0x9e, FAMILY_SKYLAKE),
    INTEL(0xa5, FAMILY_SKYLAKE),
    INTEL(0xa6, FAMILY_SKYLAKE),
    INTEL(0x6a, FAMILY_ICE_LAKE),
    INTEL(0x6c, FAMILY_ICE_LAKE),
    INTEL(0x7d, FAMILY_ICE_LAKE),
    INTEL(0x7e, FAMILY_ICE_LAKE),
    INTEL(0x8c, FAMILY_ICE_LAKE),
    INTEL(0x8d, FAMILY_ICE_LAKE),
    INTEL(0xa7, FAMILY_ICE_LAKE),
    INTEL(0x8f, FAMILY_GOLDEN_COVE),
    INTEL(0xcf, FAMILY_GOLDEN_COVE),
    INTEL(0xad, FAMILY_GOLDEN_COVE),
    INTEL(0xae, FAMILY_GOLDEN_COVE),
    INTEL(0x97, FAMILY_GOLDEN_COVE),
    INTEL(0x9a, FAMILY_GOLDEN_COVE),
    INTEL(0xb7, FAMILY_GOLDEN_COVE),
    INTEL(0xba, FAMILY_GOLDEN_COVE),
    INTEL(0xbf, FAMILY_GOLDEN_COVE),
    INTEL(0xaa, FAMILY_GOLDEN_COVE),
    INTEL(0xac, FAMILY_GOLDEN_COVE),
    INTEL(0xb5, FAMILY_GOLDEN_COVE), /* Arrow Lake U has Meteor Lake's cores */
    INTEL(0xbe, FAMILY_GRACEMONT),
    INTEL(0xaf, FAMILY_GRACEMONT),
    {"GenuineIntel", 6, 0x00, 0xff, FAMILY_OTHER_INTEL},
    {"AuthenticAMD", 0x17, 0x30, 0x4f, FAMILY_ZEN2},
    {"AuthenticAMD", 0x17, 0x60, 0xaf, FAMILY_ZEN2},
    {"AuthenticAMD", 0x19, 0x00, 0x0f, FAMILY_ZEN3},
    {"AuthenticAMD", 0x19, 0x20, 0x5f, FAMILY_ZEN3},
    {"AuthenticAMD", 0x19, 0x10, 0xaf, FAMILY_ZEN4},
    {"AuthenticAMD", 0x1a, 0x00, 0x4f, FAMILY_ZEN5},
    {"AuthenticAMD", 0x1a, 0x60, 0x7f, FAMILY_ZEN5},
    {"AuthenticAMD", 0x1a, 0xd0, 0xd7, FAMILY_ZEN5},
};

/* The value of the first line "KEY<tabs>: VALUE", running on to the end of the text. */
static const char *field(const char *text, const char *key) {
  for (const char *at = strstr(text, key); at; at = strstr(at + 1, key)) {
    const char *colon = at + strlen(key) + strspn(at + strlen(key), "\t");
    if ((at == text || at[-1] == '\n') && starts_with(colon, ": "))
      return colon + 2;
  }
  return "";
}

static enum cpu_family read_model(struct cpu *cpu) {
  char text[1024];
  read_small_file("/proc/cpuinfo", text, sizeof text);
  if (field(text, "CPU implementer")[0]) {
    TEXT_SET(cpu->name, "Arm, implementer %#lx, part %#lx",
             strtoul(field(text, "CPU implementer"), NULL, 0),
             strtoul(field(text, "CPU part"), NULL, 0));
    return FAMILY_OTHER; /* the PMU's name tells whether it is PMUv3 */
  }
  const char *name = field(text, "model name");
  TEXT_SET(cpu->name, "%.*s", (int)strcspn(name, "\n"), name);
  long number = strtol(field(text, "cpu family"), NULL, 10);
  long model = strtol(field(text, "model"), NULL, 10);
  for (size_t i = 0; i < COUNT_OF(model_ranges); i++) {
    const struct model_range *range = &model_ranges[i];
    if (starts_with(field(text, "vendor_id"), range->vendor) && number == range->number &&
        model >= range->first_model && model <= range->last_model)
      return range->family;
  }
  return FAMILY_OTHER;
}

static bool read_pmu_file(const char *pmu, const char *file, char *text, size_t size) {
  char path[PATH_MAX];
  TEXT_SET(path, PMU_FOLDER "/%s/%s", pmu, file);
  return read_small_file(path, text, size);
}

/* A PMU that serves only some cores lists them in a file named cpus. */
static void add_core_type(struct cpu *cpu, const char *pmu, enum cpu_family family) {
  char text[64];
  if (cpu->core_type_count == MAX_CORE_TYPES || !read_pmu_file(pmu, "cpus", text, sizeof text) ||
      !text[0] || !read_pmu_file(pmu, "type", text, sizeof text))
    return;
  if (starts_with(pmu, "armv8") || starts_with(pmu, "armv9"))
    family = FAMILY_ARM;
  else if (family == FAMILY_GOLDEN_COVE && strcmp(pmu, "cpu_core") != 0)
    family = FAMILY_GRACEMONT;
  struct core_type *type = &cpu->core_types[cpu->core_type_count++];
  TEXT_SET(type->pmu_name, "%s", pmu);
  type->pmu_type = (uint32_t)strtoul(text, NULL, 10);
  type->family = family;
}

static int compare_pmu_types(const void *left, const void *right) {
  const struct core_type *first = left, *second = right;
  return (first->pmu_type > second->pmu_type) - (first->pmu_type < second->pmu_type);
}

const struct cpu *cpu_identify(void) {
  static struct cpu cpu;
  if (cpu.core_type_count > 0)
    return &cpu;
  enum cpu_family family = read_model(&cpu);
  DIR *folder = opendir(PMU_FOLDER);
  for (struct dirent *entry; folder && (entry = readdir(folder));)
    add_core_type(&cpu, entry->d_name, family);
  if (folder)
    closedir(folder);
  /* The folder's order is arbitrary. Intel's P-cores have the lowest number, PERF_TYPE_RAW. */
  qsort(cpu.core_types, cpu.core_type_count, sizeof *cpu.core_types, compare_pmu_types);
  if (cpu.core_type_count == 0)
    cpu.core_types[cpu.core_type_count++] = (struct core_type){"cpu", PERF_TYPE_RAW, family};
  return &cpu;
}

bool core_lacks_event(const struct core_type *core, const char *name) {
  char file[128], text[64];
  TEXT_SET(file, "events/%s", name);
  for (char *letter = file; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  return core->family == FAMILY_ARM && !read_pmu_file(core->pmu_name, file, text, sizeof text);
}
