/* Fills in the parts of a report that are known before anything is counted. */
#include "tally/identity.h"

#include "base/secrets.h"
#include "events/cpu.h"
#include "flags/geometry.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

void identify_program(struct report *report, char *const *argv, long pid) {
  const char *const *words = (const char *const *)argv;
  secrets_learn(&own_secrets, words);
  report->program.argv =
      (const char *const *)secrets_masked_words(&own_secrets, words, report->program.secrets);
  report->program.name =
      secrets_masked_text(&own_secrets, basename(argv[0] ? argv[0] : program_invocation_name));
  report->program.pid = pid;
}

static bool read_cache_file(int index, const char *file, char *text, size_t size) {
  char path[PATH_MAX];
  TEXT_SET(path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, file);
  return read_small_file(path, text, size);
}

static void identify_caches(struct report *report) {
  char text[32];
  for (int index = 0; read_cache_file(index, "level", text, sizeof text); index++) {
    long level = strtol(text, NULL, 10);
    read_cache_file(index, "type", text, sizeof text);
    if (level < 1 || level > SIM_CACHE_LEVELS || strcmp(text, "Instruction") == 0)
      continue;
    read_cache_file(index, "size", text, sizeof text);
    report->machine.cache_bytes[level - 1] = size_parse(&(const char *){text});
  }
}

void identify_machine(struct report *report) {
  static struct utsname system;
  uname(&system);
  report->machine.hostname = system.nodename;
  report->machine.kernel = system.release;
  report->machine.architecture = system.machine;
  report->machine.cpu = cpu_identify()->name;
  report->machine.cpus = sysconf(_SC_NPROCESSORS_ONLN);
  identify_caches(report);
}
