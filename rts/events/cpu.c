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
  enum cpu_family efficient_family; /* of the E-cores, on Intel's hybrid CPUs */
} model_ranges[] = {
#define HYBRID(model, family, efficient_family)                                                    \
  { "GenuineIntel", 6, model, model, family, efficient_family }
#define INTEL(model, family) HYBRID(model, family, family)
#define AMD(number, first, last, family)                                                           \
  { "AuthenticAMD", number, first, last, family, family }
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
    HYBRID(0x97, FAMILY_GOLDEN_COVE, FAMILY_GRACEMONT),
    HYBRID(0x9a, FAMILY_GOLDEN_COVE, FAMILY_GRACEMONT),
    HYBRID(0xb7, FAMILY_GOLDEN_COVE, FAMILY_GRACEMONT),
    HYBRID(0xba, FAMILY_GOLDEN_COVE, FAMILY_GRACEMONT),
    HYBRID(0xbf, FAMILY_GOLDEN_COVE, FAMILY_GRACEMONT),
    HYBRID(0xaa, FAMILY_GOLDEN_COVE, FAMILY_CRESTMONT),
    HYBRID(0xac, FAMILY_GOLDEN_COVE, FAMILY_CRESTMONT),
    HYBRID(0xb5, FAMILY_GOLDEN_COVE, FAMILY_CRESTMONT), /* Arrow Lake U */
    HYBRID(0xbd, FAMILY_LION_COVE, FAMILY_SKYMONT),
    HYBRID(0xc5, FAMILY_LION_COVE, FAMILY_SKYMONT),
    HYBRID(0xc6, FAMILY_LION_COVE, FAMILY_SKYMONT),
    HYBRID(0xcc, FAMILY_COUGAR_COVE, FAMILY_DARKMONT),
    HYBRID(0xd5, FAMILY_COUGAR_COVE, FAMILY_DARKMONT),
    HYBRID(0xe5, FAMILY_COUGAR_COVE, FAMILY_DARKMONT),
    INTEL(0xbe, FAMILY_GRACEMONT),
    INTEL(0xaf, FAMILY_CRESTMONT),
    INTEL(0xb6, FAMILY_CRESTMONT),
    INTEL(0xdd, FAMILY_DARKMONT),
    {"GenuineIntel", 6, 0x00, 0xff, FAMILY_OTHER_INTEL, FAMILY_OTHER_INTEL},
    {"GenuineIntel", 18, 0x01, 0x01, FAMILY_COYOTE_COVE, FAMILY_ARCTIC_WOLF},
    {"GenuineIntel", 18, 0x03, 0x03, FAMILY_COYOTE_COVE, FAMILY_ARCTIC_WOLF},
    AMD(0x17, 0x00, 0x2f, FAMILY_ZEN1),
    AMD(0x17, 0x30, 0x4f, FAMILY_ZEN2),
    AMD(0x17, 0x60, 0xaf, FAMILY_ZEN2),
    AMD(0x19, 0x00, 0x0f, FAMILY_ZEN3),
    AMD(0x19, 0x20, 0x5f, FAMILY_ZEN3),
    AMD(0x19, 0x10, 0xaf, FAMILY_ZEN4),
    AMD(0x1a, 0x00, 0xaf, FAMILY_ZEN5),
    AMD(0x1a, 0xc0, 0xef, FAMILY_ZEN5),
};

static const struct model_range unlisted = {.family = FAMILY_OTHER,
                                            .efficient_family = FAMILY_OTHER};

/* The value of the first line "KEY<tabs>: VALUE", running on to the end of the text. */
static const char *field(const char *text, const char *key) {
  for (const char *at = strstr(text, key); at; at = strstr(at + 1, key)) {
    const char *colon = at + strlen(key) + strspn(at + strlen(key), "\t");
    if ((at == text || at[-1] == '\n') && starts_with(colon, ": "))
      return colon + 2;
  }
  return "";
}

static const struct model_range *read_model(struct cpu *cpu) {
  char text[1024];
  read_small_file("/proc/cpuinfo", text, sizeof text);
  if (field(text, "CPU implementer")[0]) {
    TEXT_SET(cpu->name, "Arm, implementer %#lx, part %#lx",
             strtoul(field(text, "CPU implementer"), NULL, 0),
             strtoul(field(text, "CPU part"), NULL, 0));
    return &unlisted; /* the PMU's name tells whether it is PMUv3 */
  }
  const char *name = field(text, "model name");
  TEXT_SET(cpu->name, "%.*s", (int)strcspn(name, "\n"), name);
  long number = strtol(field(text, "cpu family"), NULL, 10);
  long model = strtol(field(text, "model"), NULL, 10);
  TEXT_SET(cpu->model, "family %ld, model %#lx", number, (unsigned long)model);
  for (size_t i = 0; i < COUNT_OF(model_ranges); i++) {
    const struct model_range *range = &model_ranges[i];
    if (starts_with(field(text, "vendor_id"), range->vendor) && number == range->number &&
        model >= range->first_model && model <= range->last_model)
      return range;
  }
  return &unlisted;
}

static bool read_pmu_file(const char *pmu, const char *file, char *text, size_t size) {
  char path[PATH_MAX];
  TEXT_SET(path, PMU_FOLDER "/%s/%s", pmu, file);
  return read_small_file(path, text, size);
}

/* A PMU that serves only some cores lists them in a file named cpus. */
static void add_core_type(struct cpu *cpu, const char *pmu, const struct model_range *model) {
  char text[64];
  if (cpu->core_type_count == MAX_CORE_TYPES || !read_pmu_file(pmu, "cpus", text, sizeof text) ||
      !text[0] || !read_pmu_file(pmu, "type", text, sizeof text))
    return;
  enum cpu_family family = model->family;
  if (starts_with(pmu, "armv8") || starts_with(pmu, "armv9"))
    family = FAMILY_ARM;
  else if (strcmp(pmu, "cpu_atom") == 0)
    family = model->efficient_family;
  else if (strcmp(pmu, "cpu_lowpower") == 0) /* Arrow Lake H has a third type */
    family = family == FAMILY_LION_COVE ? FAMILY_CRESTMONT : FAMILY_OTHER_INTEL;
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
  const struct model_range *model = read_model(&cpu);
  DIR *folder = opendir(PMU_FOLDER);
  for (struct dirent *entry; folder && (entry = readdir(folder));)
    add_core_type(&cpu, entry->d_name, model);
  if (folder)
    closedir(folder);
  /* The folder's order is arbitrary. Intel's P-cores have the lowest number, PERF_TYPE_RAW. */
  qsort(cpu.core_types, cpu.core_type_count, sizeof *cpu.core_types, compare_pmu_types);
  if (cpu.core_type_count == 0)
    cpu.core_types[cpu.core_type_count++] = (struct core_type){"cpu", PERF_TYPE_RAW, model->family};
  return &cpu;
}

bool core_cpu_list(const struct core_type *core, char *list, size_t size) {
  return read_pmu_file(core->pmu_name, "cpus", list, size);
}

bool core_lacks_event(const struct core_type *core, const char *name) {
  char file[128], text[64];
  TEXT_SET(file, "events/%s", name);
  for (char *letter = file; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  return core->family == FAMILY_ARM && !read_pmu_file(core->pmu_name, file, text, sizeof text);
}
