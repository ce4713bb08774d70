/* Reads, checks and writes the description of a modelled machine. */
#include "flags/machine_file.h"

#include "base/message.h"
#include "base/suggestion.h"
#include "flags/geometry.h"

#include <stdlib.h>
#include <string.h>

#define HEADING "papirts-machine 1"
#define ENDING "end"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t\r"

struct machine_description machine_generic(void) {
  char error[REASON_SIZE];
  struct machine_description generic = {.machine = SIM_GENERIC_MACHINE};
  geometry_parse(generic.caches, DEFAULT_GEOMETRY, error);
  return generic;
}

struct machine_key machine_key(int index) {
  struct machine_key key;
  TEXT_SET(key.text, "%s", sim_parameter(index)->name);
  for (char *at = strchr(key.text, '_'); at; at = strchr(at, '_'))
    *at = '-';
  return key;
}

struct reading {
  struct machine_description *description;
  char geometry[REASON_SIZE]; /* the caches are checked together, at the end */
  char seen[4 * REASON_SIZE]; /* each name, between spaces */
};

static char *trimmed(char *text) {
  text += strspn(text, BLANKS);
  for (size_t length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]); length--)
    text[length - 1] = '\0';
  return text;
}

static bool set_parameter(struct sim_machine *machine, const char *name, const char *value,
                          char *error) {
  struct suggestion nearest = {.typed = name};
  for (int index = 0; index < SIM_MACHINE_PARAMETERS; index++) {
    struct machine_key key = machine_key(index);
    suggestion_consider(&nearest, key.text);
    if (strcmp(name, key.text) != 0)
      continue;
    const struct sim_parameter *row = sim_parameter(index);
    unsigned long long number = strtoull(value, NULL, 10);
    if (!value[0] || value[strspn(value, "0123456789")] || number < row->least ||
        number > row->most)
      return FAIL(error, "%s is a whole number from %llu to %llu", name, row->least, row->most);
    sim_machine_set(machine, index, number);
    return true;
  }
  return FAIL(error, "a machine has no %.40s%s", name, suggestion_hint(&nearest));
}

static bool is_of_caches(const char *name) {
  for (int level = 0; level < SIM_CACHE_LEVELS; level++)
    if (strcmp(name, cache_level_names[level]) == 0)
      return true;
  return strcmp(name, "line") == 0;
}

static bool take_setting(struct reading *reading, char *setting, char *error) {
  const char *name = trimmed(strsep(&setting, "="));
  if (!setting)
    return FAIL(error, "expected NAME = VALUE");
  const char *value = trimmed(setting);
  char mark[64];
  TEXT_SET(mark, " %s ", name);
  if (strstr(reading->seen, mark))
    return FAIL(error, "%s is given twice", name);
  TEXT_APPEND(reading->seen, "%s", mark);
  if (strcmp(name, "cpu") == 0)
    TEXT_SET(reading->description->cpu, "%s", value);
  else if (is_of_caches(name))
    TEXT_APPEND(reading->geometry, "%s%s=%.60s", reading->geometry[0] ? "," : "", name, value);
  else
    return set_parameter(&reading->description->machine, name, value, error);
  return true;
}

/* Each value is in its range by now, but together they may still describe no machine. */
static bool finish(struct reading *reading, char *error) {
  const struct sim_machine *machine = &reading->description->machine;
  if (reading->geometry[0] &&
      !geometry_parse(reading->description->caches, reading->geometry, error))
    return false;
  if (machine->l1_latency > machine->l2_latency || machine->l2_latency > machine->llc_latency ||
      machine->llc_latency > machine->memory_latency)
    return FAIL(error, "l1-latency, l2-latency, llc-latency and memory-latency must not fall in "
                       "that order");
  return machine->tlb1_entries <= machine->tlb2_entries ||
         FAIL(error, "tlb1-entries must not exceed tlb2-entries");
}

/* The next line that says something, without its comment; NULL after the last. */
static char *next_line(char **text, int *number) {
  while (*text) {
    char *line = strsep(text, "\n");
    ++*number;
    line[strcspn(line, "#")] = '\0';
    line = trimmed(line);
    if (line[0])
      return line;
  }
  return NULL;
}

bool machine_parse_file(struct machine_description *description, char *text, char *error) {
  struct reading reading = {.description = description};
  char cause[REASON_SIZE];
  int number = 0;
  *description = machine_generic();
  text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  char *line = next_line(&text, &number);
  /* Nothing of another kind of file is shown. */
  if (!line || strcmp(line, HEADING) != 0)
    return FAIL(error, "it is no machine file, whose first line is \"" HEADING "\"");
  while ((line = next_line(&text, &number)) && strcmp(line, ENDING) != 0)
    if (text && !take_setting(&reading, line, cause)) /* without a newline, it is a stump */
      return FAIL(error, "line %d: %s", number, cause);
  if (!line)
    return FAIL(error, "it is cut short: its last line should be \"" ENDING "\"");
  if (next_line(&text, &number))
    return FAIL(error, "line %d: nothing may follow \"" ENDING "\"", number);
  const struct sim_cache *caches = description->caches;
  return finish(&reading, error) &&
         ((caches[0].bytes <= caches[1].bytes && caches[1].bytes <= caches[2].bytes) ||
          FAIL(error, "the sizes of l1, l2 and llc must not fall in that order"));
}

bool machine_parse_values(struct machine_description *description, char *text, char *error) {
  struct reading reading = {.description = description};
  *description = machine_generic();
  while (text)
    if (!take_setting(&reading, strsep(&text, ","), error))
      return false;
  return finish(&reading, error);
}

static void append_caches(const struct sim_cache *caches, const char *equals, const char *separator,
                          char *text) {
  for (int level = 0; level < SIM_CACHE_LEVELS; level++) {
    bool in_kibibytes = caches[level].bytes % 1024 == 0;
    text_append(text, MACHINE_TEXT_SIZE, "%s%s%llu%s:%llu%s", cache_level_names[level], equals,
                caches[level].bytes / (in_kibibytes ? 1024 : 1), in_kibibytes ? "k" : "",
                caches[level].ways, separator);
  }
  text_append(text, MACHINE_TEXT_SIZE, "line%s%llu", equals, caches[0].line_bytes);
}

void machine_format_file(const struct machine_description *description, char *text) {
  text_set(text, MACHINE_TEXT_SIZE, HEADING "\ncpu = %s\n", description->cpu);
  append_caches(description->caches, " = ", "\n", text);
  for (int index = 0; index < SIM_MACHINE_PARAMETERS; index++) {
    char setting[80];
    TEXT_SET(setting, "%s = %llu", machine_key(index).text,
             sim_machine_get(&description->machine, index));
    text_append(text, MACHINE_TEXT_SIZE, "\n%-28s # %s", setting, sim_parameter(index)->meaning);
  }
  text_append(text, MACHINE_TEXT_SIZE, "\n" ENDING "\n");
}

void machine_format_values(const struct machine_description *description, char *text) {
  text[0] = '\0';
  append_caches(description->caches, "=", ",", text);
  for (int index = 0; index < SIM_MACHINE_PARAMETERS; index++)
    text_append(text, MACHINE_TEXT_SIZE, ",%s=%llu", machine_key(index).text,
                sim_machine_get(&description->machine, index));
}
