/* What a program that was linked with libpapirts.so.0 has compiled into it. This compiles for as
 * long as the header agrees. A struct that carries its size may grow at its end. */
#include <papirts.h>

#define SAME(value, released) _Static_assert((value) == (released), #value " has changed")
#define FIELD(type, name)                                                                          \
  SAME(offsetof(papirts_##type, name), offsetof(struct type, name));                               \
  SAME(sizeof((papirts_##type){0}.name), sizeof((struct type){0}.name))

struct config {
  size_t size;
  unsigned options;
  void *host_name, *host_version, *host_note, *kind_label, *kind_names, *flags, *summary_stream;
};
FIELD(config, size);
FIELD(config, options);
FIELD(config, host_name);
FIELD(config, host_version);
FIELD(config, host_note);
FIELD(config, kind_label);
FIELD(config, kind_names);
FIELD(config, flags);
FIELD(config, summary_stream);

struct gc_info {
  size_t size;
  unsigned kind;
  uint64_t bytes_allocated, bytes_copied;
};
FIELD(gc_info, size);
FIELD(gc_info, kind);
FIELD(gc_info, bytes_allocated);
FIELD(gc_info, bytes_copied);

struct count {
  uint64_t value;
  int status;
};
FIELD(count, value);
FIELD(count, status);
SAME(sizeof(papirts_count), sizeof(struct count));

SAME(PAPIRTS_MAY_EXIT, 1);
SAME(PAPIRTS_MAY_RESTART, 2);
SAME(PAPIRTS_NO_FILES, 4);
SAME(PAPIRTS_IGNORE_ENVIRONMENT, 8);
SAME(PAPIRTS_IGNORE_ARGUMENTS, 16);
SAME(PAPIRTS_SHARE_FLAGS, 32);
SAME(PAPIRTS_STAY_IN_INIT, 64);
SAME(PAPIRTS_QUIET, 128);

SAME(PAPIRTS_ERROR, -1);
SAME(PAPIRTS_OK, 0);
SAME(PAPIRTS_ANSWERED, 1);
SAME(PAPIRTS_HELP_WANTED, 2);

SAME(PAPIRTS_ALL_PHASES, -1);
SAME(PAPIRTS_PHASE_INIT, 0);
SAME(PAPIRTS_PHASE_MUTATOR, 1);
SAME(PAPIRTS_PHASE_SYNC, 2);
SAME(PAPIRTS_PHASE_GC, 3);
SAME(PAPIRTS_PHASE_CONCURRENT_GC, 4);
SAME(PAPIRTS_PHASE_EXIT, 5);

SAME(PAPIRTS_EXACT, 0);
SAME(PAPIRTS_SCALED, 1);
SAME(PAPIRTS_PARTIAL, 2);
SAME(PAPIRTS_SIMULATED, 3);
SAME(PAPIRTS_UNAVAILABLE, 4);
