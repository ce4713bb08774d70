/* The child counts through the public interface, as a user's program would, and sends its counts
 * down a pipe. Nothing here uses GLib, so that it also runs on the emulated PMU. */
#include "doctor/loop_counts.h"

#include "base/message.h"
#include "doctor/expectations.h"
#include "papirts.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EVENT_VARIABLE "PAPIRTS_DOCTOR_LOOPS"

static bool count_one_loop(enum loop loop, const char *event, struct loop_counts *counts) {
  struct ready_loop ready;
  if (!loop_prepare(loop, &ready))
    return false;
  papirts_reading *before = papirts_read_thread();
  loop_run(&ready);
  papirts_reading *after = papirts_read_thread();
  papirts_count counted = papirts_count_between(before, after, event, PAPIRTS_ALL_PHASES);
  papirts_count cycles = papirts_count_between(before, after, "cycles", PAPIRTS_ALL_PHASES);
  counts->event[loop] = counted.status == PAPIRTS_UNAVAILABLE ? 0 : counted.value;
  counts->cycles[loop] = cycles.status == PAPIRTS_UNAVAILABLE ? 0 : cycles.value;
  papirts_reading_free(before);
  papirts_reading_free(after);
  loop_release(&ready);
  return true;
}

void count_loops_if_asked(void) {
  const char *event = getenv(EVENT_VARIABLE);
  if (!event)
    return;
  papirts_config config = {.size = sizeof config,
                           .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART |
                                      PAPIRTS_MAY_RERUN_CONSTRUCTORS | PAPIRTS_QUIET};
  papirts_init(NULL, NULL, &config);
  struct loop_counts counts = {0};
  for (const struct expectation *row = expectations; row->event; row++)
    if (strcmp(row->event, event) == 0 && !count_one_loop(row->loop, event, &counts)) {
      message("there is no memory for the loop %s", loop_names[row->loop]);
      exit(EXIT_FAILURE);
    }
  exit(fwrite(&counts, sizeof counts, 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void become_child(const char *source, const char *event, int cpu) {
  char flags[256];
  TEXT_SET(flags, "--papi-source=%s -a+%s%s", source, event, is_stall(event) ? " -a+cycles" : "");
  setenv("PAPIRTS", flags, true);
  setenv(EVENT_VARIABLE, event, true);
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET((size_t)(cpu < 0 ? sched_getcpu() : cpu), &only); /* a move would empty the caches */
  sched_setaffinity(0, sizeof only, &only);
  execl("/proc/self/exe", "papirts", "doctor", (char *)NULL);
  perror("papirts: /proc/self/exe");
}

bool count_loops(const char *source, const char *event, int cpu, struct loop_counts *counts) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return false;
  int messages = memfd_create("messages", MFD_CLOEXEC); /* each child announces a simulation */
  pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(messages, STDERR_FILENO);
    become_child(source, event, cpu);
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  bool complete = read(ends[0], counts, sizeof *counts) == sizeof *counts;
  close(ends[0]);
  if (child > 0)
    waitpid(child, NULL, 0);
  char said[REASON_SIZE] = "";
  if (!complete && pread(messages, said, sizeof said - 1, 0) > 0)
    (void)fputs(said, stderr);
  close(messages);
  return complete;
}
