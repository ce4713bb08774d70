/* Finds and loads the machine that --papi-machine names. This may run before the C library has
 * started. */
#include "flags/machine_choice.h"

#include "base/environment.h"
#include "base/message.h"
#include "events/cpu.h"
#include "flags/geometry.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_generic(const char *name) {
  return !name[0] || strcmp(name, "generic") == 0;
}

bool machine_is_from_named_file(const struct options *options) {
  const char *name = options->machine_name;
  return !is_generic(name) && strcmp(name, "host") != 0 &&
         !starts_with(name, MACHINE_VALUES_PREFIX);
}

bool machine_host_path(char *path, char *error) {
  const char *cache = environment_value("XDG_CACHE_HOME"), *home = environment_value("HOME");
  if (cache && cache[0] == '/') /* the specification has a relative one ignored */
    text_set(path, PATH_MAX, "%s/papirts/machine", cache);
  else if (home && home[0])
    text_set(path, PATH_MAX, "%s/.cache/papirts/machine", home);
  else
    return FAIL(error, "neither XDG_CACHE_HOME nor HOME is set; use a file, which "
                       "papirts calibrate --output=FILE writes");
  return true;
}

/* Virtual machines give CPUs of several generations one name, so the model's numbers are added. */
void machine_host_cpu(char *name) {
  const struct cpu *cpu = cpu_identify();
  text_set(name, MACHINE_CPU_SIZE, "%s%s%s", cpu->name + strspn(cpu->name, " "),
           cpu->model[0] ? ", " : "", cpu->model);
}

static bool load_file(struct machine_description *description, const char *path, char *error) {
  char text[MACHINE_TEXT_SIZE];
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file < 0)
    return FAIL(error, "cannot read it: %s", strerror(errno));
  bool is_regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  ssize_t length = is_regular ? read(file, text, sizeof text) : 0;
  int read_error = errno;
  close(file);
  if (!is_regular)
    return FAIL(error, "it is not a regular file");
  if (length < 0)
    return FAIL(error, "cannot read it: %s", strerror(read_error));
  if (length == sizeof text || memchr(text, '\0', (size_t)length))
    return FAIL(error, "it is no machine file, which is UTF-8 text of under %d bytes",
                MACHINE_TEXT_SIZE);
  text[length] = '\0';
  return machine_parse_file(description, text, error);
}

static bool load_host(struct machine_description *description, char *error) {
  char path[PATH_MAX], cause[REASON_SIZE], cpu[MACHINE_CPU_SIZE];
  if (!machine_host_path(path, error))
    return false;
  if (access(path, F_OK) != 0 && errno == ENOENT)
    return FAIL(error, "this machine has not been measured; run papirts calibrate");
  if (!load_file(description, path, cause))
    return FAIL(error, "%.200s: %s; run papirts calibrate again", path, cause);
  machine_host_cpu(cpu);
  return strcmp(description->cpu, cpu) == 0 ||
         FAIL(error,
              "it was measured on another CPU (%s; this one is %s); run papirts calibrate again",
              description->cpu, cpu);
}

static bool describe(struct machine_description *description, const char *name, char *error) {
  *description = machine_generic();
  if (is_generic(name))
    return true;
  if (starts_with(name, MACHINE_VALUES_PREFIX)) {
    char values[PATH_MAX];
    TEXT_SET(values, "%s", name + strlen(MACHINE_VALUES_PREFIX));
    return machine_parse_values(description, values, error);
  }
  if (getauxval(AT_SECURE))
    return FAIL(error, "a setuid program reads no file; run a copy without that bit");
  if (strcmp(name, "host") == 0)
    return load_host(description, error);
  if (!strchr(name, '/') && access(name, F_OK) != 0)
    return FAIL(error, "no such machine; give generic, host, or a file from papirts calibrate");
  return load_file(description, name, error);
}

static bool adopt(struct options *options, const struct machine_description *description,
                  char *error) {
  options->machine = description->machine;
  for (int level = 0; level < SIM_CACHE_LEVELS; level++) {
    struct sim_cache *cache = &options->caches[level];
    if (!options->has_own_cache[level]) {
      cache->bytes = description->caches[level].bytes;
      cache->ways = description->caches[level].ways;
    }
    if (!options->has_own_line)
      cache->line_bytes = description->caches[level].line_bytes;
  }
  return geometry_check(options->caches, error);
}

bool machine_load(struct options *options, char *error) {
  struct machine_description description;
  char cause[REASON_SIZE];
  return (describe(&description, options->machine_name, cause) &&
          adopt(options, &description, cause)) ||
         FAIL(error, MACHINE_FLAG "%.150s: %s", options->machine_name, text_make_printable(cause));
}

bool machine_as_flag(const struct options *options, char *flag) {
  struct machine_description description = {.machine = options->machine};
  char values[MACHINE_TEXT_SIZE];
  memcpy(description.caches, options->caches, sizeof description.caches);
  machine_format_values(&description, values);
  text_set(flag, MACHINE_TEXT_SIZE, MACHINE_FLAG MACHINE_VALUES_PREFIX "%s", values);
  return !is_generic(options->machine_name);
}
