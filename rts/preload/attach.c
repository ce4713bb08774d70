/* Counts this process into its area of the launcher's shared memory. */
#include "preload/attach.h"

#include "preload/exec_mark.h"
#include "protocol/own_work.h"
#include "session/code_files.h"
#include "session/counting.h"
#include "session/launch.h"
#include "session/observing.h"
#include "session/restart.h"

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
static struct process_area *area;
static size_t area_index;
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

/* A process keeps its area across exec, and starts afresh: a wrapper is not the program. */
static struct process_area *take_area(bool may_add) {
  size_t count = MIN(launch->process_count, MAX_PROCESSES), index = count;
  while (index > 0 && launch->pids[index - 1] != getpid())
    index--;
  if (index > 0)
    index--;
  else if (!may_add || (index = launch->process_count++) >= MAX_PROCESSES)
    return NULL;
  launch->pids[index] = getpid();
  struct process_area *taken = map_shared(area_offset(index), area_size());
  area_index = index;
  if (taken) {
    monitor_stop(&taken->journal, JOURNAL_DISCARDED);
    madvise(taken, area_size(), MADV_REMOVE);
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

static void note_executable(void) {
  struct code_file own = {0};
  code_observe_executable(&own);
  for (size_t i = 0; i < MIN(launch->executable_count, MAX_OTHER_EXECUTABLES); i++)
    if (strcmp(launch->executables[i].path, own.path) == 0 &&
        strcmp(launch->executables[i].id, own.id) == 0)
      return;
  size_t place = launch->executable_count++;
  if (place < MAX_OTHER_EXECUTABLES)
    launch->executables[place] = own;
}

static void finish_at_exit(void) {
  OWN_WORK_UNTIL_RETURN();
  ledger_stop(false);
  observing_look_again();
  observing_end();
}

/* NULL if there is none of this build. */
static struct launch *map_launch(void) {
  const char *path = secure_getenv(LAUNCH_VARIABLE);
  TEXT_SET(launch_path, "%s", path ? path : "");
  struct launch *found = map_shared(0, sizeof *found);
  return found && found->area_size == area_size() ? found : NULL;
}

void attach_restart_if_needed(bool has_runtime) {
  launch = map_launch();
  if (!launch)
    return;
  if (is_first_process() ? has_runtime || launch->counts_inside
                         : has_runtime && launch->follows_children)
    restart_if_needed(&launch->options);
  munmap(launch, sizeof *launch);
  launch = NULL;
}

bool attach_to_launch(char **argv, bool has_runtime) {
  launch = map_launch();
  if (launch)
    note_executable();
  if (launch && !is_first_process() && !launch->follows_children)
    launch = NULL;
  if (!launch)
    return false;
  identity.host.is_split = has_runtime;
  note_arguments(argv);
  area = take_area(has_runtime);
  if (!area)
    return false;
  exec_mark_set();
  (void)atexit(finish_at_exit);
  bool counts_inside = has_runtime || (is_first_process() && launch->counts_inside);
  if (!counts_inside)
    observing_start(&area->facts);
  return counts_inside;
}

void attach_give_totals(const char *note) {
  if (!area)
    return;
  identity.host.is_split = area->journal.is_split = false;
  TEXT_SET(identity.host.note, "%s", note);
  area->identity = identity;
}

static void get_the_counters(void) {
  if (!launch->holds_counters || !is_first_process())
    return;
  launch->wants_counters = true;
  kill(launch->launcher, SIGCHLD);
  for (int naps = 0; launch->holds_counters && naps < 5000; naps++)
    usleep(200);
}

static void start_counting(void) {
  bool is_first = is_first_process();
  char(*files)[PATH_MAX] = is_first ? launch->options.files : launch->childrens_files;
  struct monitor_task task = {.program = is_first ? launch->program : basename(identity.arguments),
                              .folder = launch->folder,
                              .profile_file = files[OUTPUT_PROFILE],
                              .trace_file = files[OUTPUT_TRACE],
                              .host = &identity.host,
                              .journal = &area->journal,
                              .descriptor = monitor_is_wanted(&launch->options)
                                                ? open(launch_path, O_RDWR | O_CLOEXEC)
                                                : -1,
                              .offset = area_offset(area_index),
                              .starters_cpu_time = is_first ? &launch->starters_cpu_time : NULL};
  area->identity = identity;
  counting_start(area_ledger(area), &area->facts, &task);
  area->state = AREA_COUNTING;
}

/* A child that goes on running the runtime gets an area of its own. PAPI does not survive a fork.
 */
static void follow_fork(void) {
  OWN_WORK_UNTIL_RETURN();
  int program_errno = errno;
  struct process_area *parents = area;
  area = parents && parents->state == AREA_COUNTING &&
                 ledger_plan(area_ledger(parents))->ranges[SOURCE_PAPI].count == 0
             ? take_area(true)
             : NULL;
  if (area) {
    ledger_inherit(area_ledger(area), area_ledger(parents));
    start_counting();
    papirts_phase_set(PAPIRTS_PHASE_MUTATOR);
  }
  errno = program_errno;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): papirts.h declares it. */
int papirts_init(int *argc, char ***argv, const papirts_config *config) {
  OWN_WORK_UNTIL_RETURN();
  (void)argc, (void)argv;
  char error[REASON_SIZE];
  host_identify(&identity.host, config);
  get_the_counters();
  if (!counting_plan(area_ledger(area), &launch->options, PAPIRTS_MAY_RESTART, error)) {
    message("%s", error);
    return PAPIRTS_ERROR;
  }
  start_counting();
  if (launch->follows_children && identity.host.is_split)
    pthread_atfork(NULL, NULL, follow_fork);
  if (!(config->options & PAPIRTS_STAY_IN_INIT))
    papirts_phase_set(PAPIRTS_PHASE_MUTATOR);
  return PAPIRTS_OK;
}

void papirts_finish(void) {
  OWN_WORK_UNTIL_RETURN();
  counting_stop(false);
}

__attribute__((visibility("default"))) handover_function papirts_preload_hand_over;

const char *papirts_preload_hand_over(void) {
  if (!launch || !(is_first_process() || launch->follows_children))
    return NULL;
  if (area)
    monitor_stop(&area->journal, JOURNAL_DISCARDED);
  counting_stop(true);
  get_the_counters();
  if (area && (is_first_process() || area->state == AREA_COUNTING))
    area->state = AREA_HANDED_OVER;
  return launch->linked_flags[!is_first_process()];
}
