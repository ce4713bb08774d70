/* A preload in front of fake_pmu.c that gives each event code a meaning. When a thread takes the
 * name of one of the doctor's loops, every open counter gains what the script says for its code.
 *
 * SCRIPTED_PMU=FILE     has lines of "type config loop amount", with the config in hexadecimal */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_COUNTERS = 4096 };

static struct counter {
  uint64_t id, leader_id, read_format, gained;
  char code[32];
} counters[MAX_COUNTERS];
static size_t counter_count;

static long next_syscall(long number, const long *words) {
  long (*next)(long, ...) = NULL;
  *(void **)&next = dlsym(RTLD_NEXT, "syscall");
  return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* 0 if the descriptor is not a counter. */
static uint64_t id_of(long descriptor) {
  uint64_t id = 0;
  ioctl((int)descriptor, PERF_EVENT_IOC_ID, &id);
  return id;
}

static void note_counter(const struct perf_event_attr *event, long descriptor, int group) {
  if (counter_count == MAX_COUNTERS)
    abort();
  struct counter *counter = &counters[counter_count++];
  counter->id = id_of(descriptor);
  counter->leader_id = group < 0 ? counter->id : id_of(group);
  counter->read_format = event->read_format;
  (void)snprintf(counter->code, sizeof counter->code, "%u %llx", event->type, event->config);
}

static void add_gains(long descriptor, uint64_t *words) {
  uint64_t id = id_of(descriptor);
  size_t place = 0;
  for (const struct counter *counter = counters; counter < counters + counter_count; counter++) {
    uint64_t format = counter->read_format;
    size_t header = 1U + !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
                    !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
    if (counter->id == id && !(format & PERF_FORMAT_GROUP)) {
      words[0] += counter->gained;
      return;
    }
    if (counter->id == id)
      place = header;
    if (counter->leader_id == id) {
      words[place] += counter->gained;
      place += format & PERF_FORMAT_ID ? 2 : 1;
    }
  }
}

/* Types 100 and 101 count on one CPU each, as in fake_pmu.c. */
static int counts_here(const struct counter *counter) {
  long type = strtol(counter->code, NULL, 10);
  const char *cpu = getenv(type == 100 ? "FAKE_PMU_CPU0" : "FAKE_PMU_CPU1");
  return type < 100 || (cpu && strtol(cpu, NULL, 10) == sched_getcpu());
}

static void play(const char *loop) {
  const char *path = getenv("SCRIPTED_PMU");
  FILE *script = path ? fopen(path, "re") : NULL;
  if (!script)
    abort();
  for (char line[128], start[128]; fgets(line, sizeof line, script);)
    for (struct counter *counter = counters; counter < counters + counter_count; counter++) {
      size_t length = (size_t)snprintf(start, sizeof start, "%s %s ", counter->code, loop);
      if (strncmp(line, start, length) == 0 && counts_here(counter))
        counter->gained += strtoull(line + length, NULL, 10);
    }
  (void)fclose(script);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, performance-no-int-to-ptr) */
long syscall(long number, ...) {
  long words[6];
  va_list list;
  va_start(list, number);
  for (int i = 0; i < 6; i++)
    words[i] = va_arg(list, long);
  va_end(list);
  long result = next_syscall(number, words);
  if (number == SYS_perf_event_open && result >= 0)
    note_counter((const struct perf_event_attr *)words[0], result, (int)words[3]);
  if (number == SYS_read && result > 0)
    add_gains(words[0], (uint64_t *)words[1]);
  return result;
}

ssize_t read(int descriptor, void *buffer, size_t size) {
  return syscall(SYS_read, (long)descriptor, buffer, size);
}

int prctl(int option, ...) {
  long words[6] = {option};
  va_list list;
  va_start(list, option);
  for (int i = 1; i < 5; i++)
    words[i] = va_arg(list, long);
  va_end(list);
  if (option == PR_SET_NAME)
    play((const char *)words[1]);
  return (int)next_syscall(SYS_prctl, words);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, performance-no-int-to-ptr) */
