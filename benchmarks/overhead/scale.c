/* scale THREADS COLLECTIONS +RTS FLAGS: that many threads are alive at once, and share that many
 * collections. Prints CPU nanoseconds for starting and ending a thread, the same for one switch,
 * and the peak memory in KiB. */
#include <papirts.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_THREADS = 1000 };

static pthread_barrier_t all_alive;
static long collections_each;
static atomic_long switching;

static long cpu_time(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void *collect(void *unused) {
  papirts_thread_begin();
  pthread_barrier_wait(&all_alive);
  long start = cpu_time(CLOCK_THREAD_CPUTIME_ID);
  for (long i = 0; i < collections_each; i++) {
    papirts_gc_begin();
    papirts_gc_end(NULL);
  }
  switching += cpu_time(CLOCK_THREAD_CPUTIME_ID) - start;
  return unused;
}

static long peak_memory(void) {
  char line[256] = "";
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) && strncmp(line, "VmHWM:", 6) != 0)
    continue;
  fclose(status);
  return strtol(line + 6, NULL, 10);
}

int main(int argc, char **argv) {
  static pthread_t threads[MAX_THREADS];
  papirts_init(&argc, &argv,
               &(papirts_config){.size = sizeof(papirts_config), .options = PAPIRTS_MAY_EXIT});
  long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
  if (count < 1 || count > MAX_THREADS)
    return 2;
  collections_each = strtol(argv[2], NULL, 10) / count;
  pthread_barrier_init(&all_alive, NULL, (unsigned)count);
  long start = cpu_time(CLOCK_PROCESS_CPUTIME_ID);
  for (long i = 0; i < count; i++)
    pthread_create(&threads[i], NULL, collect, NULL);
  for (long i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
  long all = cpu_time(CLOCK_PROCESS_CPUTIME_ID) - start;
  printf("%ld %ld %ld\n", (all - switching) / count, switching / (2 * collections_each * count),
         peak_memory());
}
