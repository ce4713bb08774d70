/* Opens an event for each thread, CPU and code, and sends those of one CPU to one ring. */
#include "perf_rings.h"

#include "native_names.h"
#include "threads.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The largest size that may be locked is taken. The least holds a few samples. */
enum {
  LARGEST_RING = 8 << 20,
  LEAF_RING = 512 << 10,
  ALL_RINGS = 64 << 20,
  SMALLEST_RING = 64 << 10
};

static int *event_cpus;

static struct perf_event_attr attributes_for(const struct sample_request *request) {
  return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                  .sample_period = request->period,
                                  .sample_type =
                                      PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                      (SAMPLED_REGISTERS && wants_call_paths()
                                           ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER
                                           : 0),
                                  .sample_regs_user = SAMPLED_REGISTERS,
                                  .sample_stack_user = SAMPLED_STACK_BYTES,
                                  .read_format = PERF_FORMAT_LOST,
                                  .inherit = 1,
                                  .inherit_thread = 1,
                                  .pinned = 1,
                                  .exclude_user = !request->in_user,
                                  .exclude_kernel = !request->in_kernel,
                                  .exclude_hv = 1,
                                  .mmap = 1,
                                  .comm = 1,
                                  .task = 1,
                                  .sample_id_all = 1,
                                  .use_clockid = 1,
                                  .clockid = CLOCK_MONOTONIC};
}

/* Linux has PERF_FORMAT_LOST from 6.0, and inherit_thread from 5.13. Before that, children are
 * sampled too, and their samples are passed over. */
static int open_event(struct perf_event_attr *attributes, int tid, int cpu) {
  struct perf_event_attr older = *attributes;
  int descriptor = (int)syscall(SYS_perf_event_open, attributes, tid, cpu, -1, 0);
  older.read_format = older.inherit_thread = 0;
  if (descriptor < 0 && errno == EINVAL &&
      (descriptor = (int)syscall(SYS_perf_event_open, &older, tid, cpu, -1, 0)) >= 0)
    *attributes = older;
  return descriptor;
}

/* A code does not open on an offline CPU, nor on a core of another type. */
static bool open_for_thread(struct rings *rings, struct perf_event_attr *attributes, int tid,
                            long cpus) {
  size_t before = rings->event_count;
  for (int cpu = 0; cpu < cpus; cpu++) {
    int descriptor = open_event(attributes, tid, cpu);
    if (descriptor < 0 && errno == ESRCH)
      return true;
    if (descriptor < 0 && errno != ENOENT && errno != ENODEV)
      return false;
    if (descriptor < 0)
      continue;
    rings->events = grown(rings->events, rings->event_count, sizeof *rings->events);
    event_cpus = grown(event_cpus, rings->event_count, sizeof *event_cpus);
    event_cpus[rings->event_count] = cpu;
    rings->events[rings->event_count++] = descriptor;
  }
  return rings->event_count > before;
}

/* The threads are listed first: one that starts afterwards inherits its events. */
static bool open_events(struct rings *rings, struct perf_event_attr *attributes, long cpus) {
  char path[64];
  struct dirent **names = NULL;
  TEXT_SET(path, "/proc/%d/task", journal->pid);
  int count = scandir(path, &names, NULL, NULL);
  bool opened = count > 0;
  const struct sample_request *request = &journal->sample;
  for (int i = 0; i < count; i++) {
    int tid = (int)strtol(names[i]->d_name, NULL, 10);
    for (uint32_t code = 0; tid != 0 && opened && code < request->code_count; code++) {
      attributes->type = request->codes[code].type;
      attributes->config = request->codes[code].config;
      opened = open_for_thread(rings, attributes, tid, cpus);
      thread_read_name(thread_for(tid));
    }
    free(names[i]);
  }
  free(names);
  return opened;
}

static bool map_rings(struct rings *rings, size_t size) {
  size_t length = size + (size_t)getpagesize(), mapped = 0;
  for (; mapped < rings->count; mapped++) {
    struct ring *ring = &rings->all[mapped];
    ring->page = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, ring->descriptor, 0);
    if (ring->page == MAP_FAILED)
      break;
  }
  int error = errno;
  for (size_t i = 0; mapped < rings->count && i < mapped; i++)
    munmap(rings->all[i].page, length);
  errno = error;
  return mapped == rings->count;
}

static bool connect_rings(struct rings *rings, long cpus, char *reason) {
  int *owners = allocated(calloc((size_t)cpus, sizeof *owners));
  rings->all = allocated(calloc((size_t)cpus, sizeof *rings->all));
  for (size_t i = 0; i < rings->event_count; i++)
    if (!owners[event_cpus[i]])
      owners[event_cpus[i]] = rings->all[rings->count++].descriptor = rings->events[i];
  size_t size = wants_call_paths() ? LARGEST_RING : LEAF_RING;
  while (size > SMALLEST_RING && size * rings->count > ALL_RINGS)
    size /= 2;
  while (size >= SMALLEST_RING && !map_rings(rings, size))
    size /= 2;
  bool connected = size >= SMALLEST_RING;
  for (size_t i = 0; i < rings->event_count && connected; i++)
    connected = owners[event_cpus[i]] == rings->events[i] ||
                ioctl(rings->events[i], PERF_EVENT_IOC_SET_OUTPUT, owners[event_cpus[i]]) == 0;
  int error = errno;
  free(owners);
  return connected || FAIL(reason,
                           "the kernel's ring buffer cannot be mapped (%s); raise ulimit -l, or "
                           "end this user's other profilers",
                           strerror(error));
}

bool rings_open(struct rings *rings, char *reason) {
  struct sample_request *request = &journal->sample;
  struct perf_event_attr attributes = attributes_for(request);
  long cpus = sysconf(_SC_NPROCESSORS_CONF);
  if (request->way == SAMPLE_NATIVE_NAME) {
    if (!native_encode(request->event, &attributes, reason))
      return false;
    request->code_count = 1;
    request->codes[0] = (struct sampled_code){attributes.type, attributes.config};
  }
  bool opened = open_events(rings, &attributes, cpus)
                    ? connect_rings(rings, cpus, reason)
                    : FAIL(reason, "the kernel refuses to sample it (%s)%s", strerror(errno),
                           errno == EOPNOTSUPP ? "; this PMU counts, but raises no interrupt" : "");
  for (size_t i = 0; !opened && i < rings->event_count; i++)
    close(rings->events[i]);
  rings->counts_losses = attributes.read_format != 0;
  return opened;
}
