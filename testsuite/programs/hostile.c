/* Programs that make life hard for a counting library; argv[1] picks one. Each touches a known
 * number of pages, and aborts if it finds itself harmed. */
#include "workload.h"

#include <dirent.h>
#include <fcntl.h>
#include <locale.h>
#include <papirts.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(99)))

static pthread_barrier_t barrier;
static pthread_t threads[256];
static const char *parameter;

static void collect(int pages) {
  papirts_gc_begin();
  touch_pages(pages);
  papirts_gc_end(NULL);
}

static void print_peak_memory(void) {
  char line[256];
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status))
    if (strncmp(line, "VmHWM:", 6) == 0)
      printf("%ld\n", strtol(line + 6, NULL, 10));
  (void)fclose(status);
}

static int count_counter_descriptors(void) {
  int count = 0;
  DIR *folder = opendir("/proc/self/fd");
  for (struct dirent *entry = NULL; (entry = readdir(folder));) {
    char target[256] = "";
    count += readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
             strstr(target, "perf_event");
  }
  closedir(folder);
  return count;
}

/* The first never calls papirts and is still alive at the end; the second collects, and ends. */
static void *early_thread(void *collects) {
  pthread_barrier_wait(&barrier);
  touch_pages(1000);
  if (collects)
    collect(500);
  pthread_barrier_wait(&barrier);
  while (!collects)
    pause();
  return NULL;
}

static void start_early_threads(void) {
  pthread_barrier_init(&barrier, NULL, 3);
  pthread_create(&threads[0], NULL, early_thread, NULL);
  pthread_create(&threads[1], NULL, early_thread, &barrier);
}

static void early_threads(void) {
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  pthread_join(threads[1], NULL);
}

static void *unannounced_thread(void *unused) {
  touch_pages(20000);
  return unused;
}

static void unseen_thread(void) {
  touch_pages(1000);
  pthread_create(threads, NULL, unannounced_thread, NULL);
  pthread_join(threads[0], NULL);
}

static void *short_thread(void *wait) {
  papirts_thread_begin();
  collect(2);
  if (wait) {
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
  }
  return NULL;
}

static void come_and_go(void) {
  int descriptors = count_counter_descriptors();
  for (long i = strtol(parameter, NULL, 10); i > 0; i--) {
    CHECK(pthread_create(threads, NULL, short_thread, NULL) == 0);
    pthread_join(threads[0], NULL);
  }
  CHECK(count_counter_descriptors() == descriptors);
  print_peak_memory();
}

/* Prints how many of the files that it opens have numbers that select() can use. */
static void open_half_the_limit(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  int selectable = 0;
  for (rlim_t i = 0; i < limit.rlim_cur / 2; i++) {
    int file = open("/dev/null", O_RDONLY);
    CHECK(file >= 0);
    selectable += file < FD_SETSIZE;
  }
  printf("%d\n", selectable);
}

static void start_crowd(void) {
  pthread_barrier_init(&barrier, NULL, 257);
  for (int i = 0; i < 256; i++)
    CHECK(pthread_create(&threads[i], NULL, short_thread, &barrier) == 0);
  pthread_barrier_wait(&barrier);
}

static void end_crowd(void) {
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < 256; i++)
    pthread_join(threads[i], NULL);
}

static void crowd(void) {
  start_crowd();
  open_half_the_limit();
  end_crowd();
}

static void crowd_after_many_files(void) {
  open_half_the_limit();
  start_crowd();
  end_crowd();
}

static void *thread_that_leaves(void *unused) {
  papirts_gc_begin();
  touch_pages(300);
  pthread_exit(unused);
}

static void *cancelled_thread(void *unused) {
  pthread_cancel(pthread_self());
  collect(200); /* no cancellation point may hide in here */
  touch_pages(1000);
  pthread_testcancel();
  abort();
  return unused;
}

static void end_early(void) {
  pthread_create(&threads[0], NULL, thread_that_leaves, NULL);
  pthread_join(threads[0], NULL);
  pthread_create(&threads[1], NULL, cancelled_thread, NULL);
  pthread_join(threads[1], NULL);
}

static void wait_for_success(pid_t child) {
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void forks(void) {
  collect(1000);
  pid_t child = fork();
  if (child == 0) {
    CHECK(count_counter_descriptors() == 0);
    collect(5000);
    exit(0);
  }
  wait_for_success(child);
  CHECK(access(parameter, F_OK) != 0); /* the child wrote no report */
  collect(1000);
}

static void executes(void) {
  execl("/bin/ls", "ls", "-l", "/proc/self/fd", (char *)NULL);
  abort();
}

/* Puts one file in place of every descriptor, and checks that nobody read, wrote or closed it. */
static void reuse_descriptors(void) {
  collect(1000);
  int file = open(parameter, O_RDWR);
  bool in_collection = getenv("IN_COLLECTION") != NULL;
  if (in_collection)
    papirts_gc_begin();
  for (int number = 3; number < 1000; number++)
    CHECK(dup2(file, number) == number);
  if (in_collection)
    papirts_gc_end(NULL);
  collect(1000);
  papirts_phase_set(PAPIRTS_PHASE_EXIT);
  touch_pages(100);
  papirts_finish();
  CHECK(lseek(file, 0, SEEK_CUR) == 0);
  for (int number = 3; number < 1000; number++)
    CHECK(fcntl(number, F_GETFD) == 0);
}

static void close_stderr(void) {
  close(STDERR_FILENO);
}

static void reuse_stderr(void) {
  close(STDERR_FILENO);
  CHECK(open(parameter, O_WRONLY) == STDERR_FILENO);
}

static void stderr_stays_closed(void) {
  CHECK(fcntl(STDERR_FILENO, F_GETFD) < 0);
  collect(100);
}

static void switch_counters_off(void) {
  touch_pages(100);
  prctl(PR_TASK_PERF_EVENTS_DISABLE);
  collect(20000);
}

static void *exit_at_once(void *unused) {
  papirts_thread_begin();
  exit(unused != NULL);
}

static void exit_on_a_small_stack(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 24576);
  pthread_create(threads, &attributes, exit_at_once, NULL);
  pthread_join(threads[0], NULL);
}

static void *announced_thread(void *unused) {
  papirts_thread_begin();
  touch_pages(1000);
  pthread_barrier_wait(&barrier);
  pause();
  return unused;
}

/* The thread is alive at the end, where there is no descriptor to read it with. */
static void finish_without_descriptors(void) {
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(threads, NULL, announced_thread, NULL);
  pthread_barrier_wait(&barrier);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
}

static pthread_barrier_t last_barrier;

static void *end_once_counting_stops(void *unused) {
  papirts_thread_begin();
  touch_pages(5000);
  pthread_barrier_wait(&last_barrier);
  while (papirts_counting())
    sched_yield();
  return unused;
}

/* The crowd is read first, which gives the last thread the time to end. */
static void end_during_finish(void) {
  pthread_t last;
  start_crowd();
  pthread_barrier_init(&last_barrier, NULL, 2);
  pthread_create(&last, NULL, end_once_counting_stops, NULL);
  pthread_barrier_wait(&last_barrier);
}

static void limit_file_size(void) {
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
}

static void decimal_commas(void) {
  CHECK(setlocale(LC_ALL, ""));
  touch_pages(1000);
  collect(2000);
  papirts_finish();
  printf("%.1f\n", 1.5);
}

static void many_collections(void) {
  for (long i = strtol(parameter, NULL, 10); i > 0; i--) {
    papirts_gc_begin();
    papirts_gc_end(NULL);
  }
  print_peak_memory();
}

static const struct scenario {
  const char *name;
  void (*after_init)(void), (*before_init)(void);
} scenarios[] = {
    {"early-threads", early_threads, start_early_threads},
    {"unseen-thread", unseen_thread, NULL},
    {"come-and-go", come_and_go, NULL},
    {"crowd", crowd, NULL},
    {"crowd-after-files", crowd_after_many_files, NULL},
    {"end-early", end_early, NULL},
    {"fork", forks, NULL},
    {"exec", executes, NULL},
    {"reuse-descriptors", reuse_descriptors, NULL},
    {"closed-stderr", stderr_stays_closed, close_stderr},
    {"reuse-stderr", reuse_stderr, NULL},
    {"counters-off", switch_counters_off, NULL},
    {"small-stack", exit_on_a_small_stack, NULL},
    {"no-descriptors-at-end", finish_without_descriptors, NULL},
    {"end-during-finish", end_during_finish, NULL},
    {"file-size", limit_file_size, NULL},
    {"decimal-commas", decimal_commas, NULL},
    {"many-collections", many_collections, NULL},
};

int main(int argc, char **argv) {
  const struct scenario *scenario = scenarios;
  while (strcmp(scenario->name, argv[1]) != 0)
    scenario++;
  parameter = argv[2];
  (void)signal(SIGPIPE, SIG_DFL);
  (void)signal(SIGXFSZ, SIG_DFL);
  if (scenario->before_init)
    scenario->before_init();
  papirts_init(&argc, &argv,
               &(papirts_config){.size = sizeof(papirts_config),
                                 .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART});
  scenario->after_init();
  return 0;
}
