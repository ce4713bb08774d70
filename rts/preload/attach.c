/* Counts this process into its slot of the launcher's shared memory. */
#include "preload/attach.h"

#include "ledger/footprint.h"
#include "ledger/journaling.h"
#include "ledger/threads.h"
#include "papi/planner.h"
#include "session/launch.h"
#include "session/monitoring.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static char launch_path[64];
static struct launch *launch; /* NULL if this process is not to be counted */
static struct slot *slot;
static size_t slot_index;
static struct process_identity identity;

static void *map_shared(off_t offset, size_t size) {
  int descriptor = open(launch_path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  /* Only our file can be sealed. Once the launcher is gone, the path may be another's. */
  void *memory =
      fcntl(descriptor, F_GET_SEALS) == (F_SEAL_SHRINK | F_SEAL_SEAL)
          ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, offset)
          : MAP_FAILED;
  close(descriptor);
  return memory == MAP_FAILED ? NULL : memory;
}

static bool is_first_process(void) {
  return launch->pids[0] == getpid();
}

/* A process keeps its slot across exec, and starts afresh: a wrapper is not the program. */
static struct slot *take_slot(bool may_add) {
  size_t count = MIN(launch->process_count, MAX_PROCESSES), index = count;
  while (index > 0 && launch->pids[index - 1] != getpid())
    index--;
  if (index > 0)
    index--;
  else if (!may_add || (index = launch->process_count++) >= MAX_PROCESSES)
    return NULL;
  launch->pids[index] = getpid();
  struct slot *taken = map_shared(slot_offset(index), sizeof *taken);
  slot_index = index;
  if (taken) {
    monitor_stop(&taken->journal, JOURNAL_DISCARDED);
    madvise(taken, sizeof *taken, MADV_REMOVE);
  }
  return taken;
}

static void note_arguments(char **argv) {
  size_t used = 0;
  for (; *argv && used + strlen(*argv) < sizeof identity.arguments; argv++) {
    memcpy(identity.arguments + used, *argv, strlen(*argv) + 1);
    used += strlen(*argv) + 1;
    identity.argument_count++;
  }
}

bool attach_to_launch(char **argv, bool has_runtime) {
  const char *path = secure_getenv(LAUNCH_VARIABLE);
  TEXT_SET(launch_path, "%s", path ? path : "");
  launch = map_shared(0, sizeof *launch);
  if (launch &&
      (launch->slot_size != sizeof *slot || !(is_first_process() || launch->follows_children)))
    launch = NULL;
  if (!launch)
    return false;
  identity.has_runtime = has_runtime;
  note_arguments(argv);
  slot = take_slot(has_runtime);
  return slot && (has_runtime || (is_first_process() && launch->counts_inside));
}

void attach_give_totals(const char *note) {
  if (!slot)
    return;
  identity.has_runtime = slot->journal.is_split = false;
  TEXT_SET(identity.host_note, "%s", note);
  slot->identity = identity;
}

static void get_the_counters(void) {
  if (!launch->holds_counters || !is_first_process())
    return;
  launch->wants_counters = true;
  kill(launch->launcher, SIGCHLD);
  for (int naps = 0; launch->holds_counters && naps < 5000; naps++)
    usleep(200);
}

static uint64_t childrens_cpu_time(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_CHILDREN, &usage);
  return cpu_time_in(&usage);
}

static void start_monitor(void) {
  bool is_first = is_first_process();
  char(*files)[PATH_MAX] = is_first ? launch->options.files : launch->childrens_files;
  struct monitor_task task = {.program = is_first ? launch->program : basename(identity.arguments),
                              .folder = launch->folder,
                              .profile_file = files[OUTPUT_PROFILE],
                              .trace_file = files[OUTPUT_TRACE],
                              .is_split = identity.has_runtime,
                              .kind_label = identity.kind_label,
                              .journal = &slot->journal,
                              .descriptor = open(launch_path, O_RDWR | O_CLOEXEC),
                              .offset = slot_offset(slot_index)};
  for (size_t kind = 0; kind < MAX_KINDS; kind++)
    task.kind_names[kind] = identity.kind_names[kind];
  uint64_t before = childrens_cpu_time();
  monitor_start(&slot->ledger, &task);
  if (is_first)
    launch->starters_cpu_time += childrens_cpu_time() - before;
  journal_rules(&slot->ledger);
}

static void start_counting(void) {
  slot->identity = identity;
  if (monitor_is_wanted(&launch->options))
    start_monitor();
  threads_start(&slot->ledger);
  footprint_measure(&slot->ledger);
  journal_begin(&slot->ledger);
  slot->state = SLOT_COUNTING;
}

/* A child that goes on running the runtime gets a slot of its own. PAPI does not survive a fork. */
static void follow_fork(void) {
  int program_errno = errno;
  struct slot *parents = slot;
  slot = parents && parents->state == SLOT_COUNTING &&
                 parents->ledger.plan.ranges[SOURCE_PAPI].count == 0
             ? take_slot(true)
             : NULL;
  if (slot) {
    slot->ledger.plan = parents->ledger.plan;
    slot->ledger.name_rule_count = parents->ledger.name_rule_count;
    memcpy(slot->ledger.name_rules, parents->ledger.name_rules, sizeof slot->ledger.name_rules);
    start_counting();
    papirts_phase_set(PAPIRTS_PHASE_MUTATOR);
  }
  errno = program_errno;
}

static void note_host(const papirts_config *config) {
#define NOTE(field) TEXT_SET(identity.field, "%s", config->field ? config->field : "")
  NOTE(host_name);
  NOTE(host_version);
  NOTE(host_note);
  NOTE(kind_label);
  for (size_t kind = 0; config->kind_names && kind < MAX_KINDS && config->kind_names[kind]; kind++)
    NOTE(kind_names[kind]);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): papirts.h declares it. */
int papirts_init(int *argc, char ***argv, const papirts_config *config) {
  (void)argc, (void)argv;
  char error[REASON_SIZE];
  note_host(config);
  get_the_counters();
  if (!planner_make(&slot->ledger.plan, &launch->options, true, error)) {
    message("%s", error);
    return PAPIRTS_ERROR;
  }
  (void)atexit(papirts_finish);
  start_counting();
  if (launch->follows_children && identity.has_runtime)
    pthread_atfork(NULL, NULL, follow_fork);
  if (!(config->options & PAPIRTS_STAY_IN_INIT))
    papirts_phase_set(PAPIRTS_PHASE_MUTATOR);
  return PAPIRTS_OK;
}

void papirts_finish(void) {
  threads_stop(false);
}

__attribute__((visibility("default"))) handover_function papirts_preload_hand_over;

const char *papirts_preload_hand_over(void) {
  if (!launch || !(is_first_process() || launch->follows_children))
    return NULL;
  if (slot)
    monitor_stop(&slot->journal, JOURNAL_DISCARDED);
  threads_stop(true);
  get_the_counters();
  if (slot && (is_first_process() || slot->state == SLOT_COUNTING))
    slot->state = SLOT_HANDED_OVER;
  return launch->linked_flags[!is_first_process()];
}
