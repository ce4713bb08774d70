/* The system's clocks, in nanoseconds. */
#ifndef PAPIRTS_CLOCK_H
#define PAPIRTS_CLOCK_H

#include <stdint.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>

/* 0 if there is no such clock. */
static inline uint64_t read_clock(clockid_t clock) {
  struct timespec time;
  if (clock_gettime(clock, &time) != 0)
    return 0;
  /* A thread that has not run yet must not look like one that has ended. */
  return MAX((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec, 1);
}

/* A thread's CPU time so far (0: this thread's), or 0 if it has ended. */
static inline uint64_t thread_cpu_time(int tid) {
  /* The kernel's encoding of a thread's CPU clock; pthread_getcpuclockid needs a pthread_t. */
  return read_clock((clockid_t)(~(unsigned)tid << 3 | 6));
}

static inline uint64_t process_cpu_time(void) {
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

static inline uint64_t cpu_time_in(const struct rusage *usage) {
  return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000000U +
         (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000U;
}

/* Of the children that this process has waited for. */
static inline uint64_t childrens_cpu_time(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_CHILDREN, &usage);
  return cpu_time_in(&usage);
}

#endif
