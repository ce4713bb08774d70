/* Threads, forks, signals and requests under the simulator. The argument names the scenario. */
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim_probe.h"

enum { TURNS = 1000000, PAGE = 4096 };

static const struct reading zero;
static pthread_barrier_t barrier;

static void print_counts(const char *name, long who) {
  struct reading now;
  unsigned long found = read_counts(who, &now);
  assert(found);
  print_difference(name, &zero, &now);
}

struct worker {
  pthread_t thread;
  long turns, id;
};

static void *work(void *argument) {
  struct worker *worker = argument;
  worker->id = gettid();
  spin(worker->turns);
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  return NULL;
}

static void threads(void) {
  struct worker workers[] = {{.turns = TURNS}, {.turns = 3L * TURNS}};
  pthread_barrier_init(&barrier, NULL, 3);
  for (int index = 0; index < 2; index++)
    pthread_create(&workers[index].thread, NULL, work, &workers[index]);
  pthread_barrier_wait(&barrier);
  print_counts("first", workers[0].id);
  print_counts("second", workers[1].id);
  pthread_barrier_wait(&barrier);
  for (int index = 0; index < 2; index++)
    pthread_join(workers[index].thread, NULL);
  struct reading ended;
  assert(!read_counts(workers[0].id, &ended));
  print_counts("main", SIM_THIS_THREAD);
  print_counts("process", SIM_WHOLE_PROCESS);
}

static void *work_briefly(void *reading) {
  spin(TURNS / 100);
  read_counts(SIM_THIS_THREAD, reading);
  return NULL;
}

/* Twice as many threads as Valgrind has slots. */
static void succession(void) {
  struct reading last;
  for (int index = 0; index < 1000; index++) {
    pthread_t thread;
    pthread_create(&thread, NULL, work_briefly, &last);
    pthread_join(thread, NULL);
  }
  print_difference("last", &zero, &last);
  print_counts("process", SIM_WHOLE_PROCESS);
}

static void forks(void) {
  long parent = gettid();
  spin(3L * TURNS);
  if (fork() == 0) {
    struct reading gone;
    assert(!read_counts(parent, &gone));
    spin(TURNS);
    print_counts("child", gettid());
    print_counts("child-process", SIM_WHOLE_PROCESS);
    _exit(0);
  }
  int status = -1;
  wait(&status);
  assert(status == 0);
  print_counts("parent-process", SIM_WHOLE_PROCESS);
}

static volatile sig_atomic_t signals_seen;

static void count_signal(int number) {
  (void)number;
  signals_seen++;
}

static void timer(void) {
  struct reading before, after;
  signal(SIGALRM, count_signal);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
  read_counts(SIM_THIS_THREAD, &before);
  long rounds = 0;
  for (; signals_seen < 20; rounds++)
    spin(TURNS);
  read_counts(SIM_THIS_THREAD, &after);
  print_difference("interrupted", &before, &after);
  printf("[\"rounds\", %ld]\n", rounds);
}

static void unprotect(int number, siginfo_t *fault, void *context) {
  (void)number, (void)context;
  mprotect(fault->si_addr, PAGE, PROT_READ | PROT_WRITE);
}

/* Gives 43 only if the store is resumed with the registers and flags that it faulted with. */
static __attribute__((noinline)) long store_between_sums(long *place) {
  long sum = 0;
  __asm__ volatile("add $41, %0; stc; mov %0, %1; adc $1, %0" : "+r"(sum), "=m"(*place) : : "cc");
  return sum;
}

/* A write barrier, as in an incremental collector, on code that has already been translated. */
static void faults(void) {
  long *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  store_between_sums(page);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO}, NULL);
  *page = 0;
  mprotect(page, PAGE, PROT_READ);
  long sum = store_between_sums(page);
  printf("[\"stored\", %ld]\n[\"sum\", %ld]\n", *page, sum);
}

static void requests(void) {
  struct sim_setup setup = {0};
  /* A library of release 0.1.0 gives no version, and has a shorter setup. */
  struct sim_setup untouched = {0};
  assert(VALGRIND_DO_CLIENT_REQUEST_EXPR(0, SIM_REQUEST_SETUP, &untouched, 0, 0, 0, 0) > 1);
  assert(untouched.caches[0].bytes == 0);
  unsigned long version =
      VALGRIND_DO_CLIENT_REQUEST_EXPR(0, SIM_REQUEST_SETUP, &setup, SIM_PROTOCOL_VERSION, 0, 0, 0);
  assert(version == SIM_PROTOCOL_VERSION);
  printf("[\"setup\", %llu", setup.models);
  for (const struct sim_cache *cache = setup.caches; cache < setup.caches + SIM_CACHE_LEVELS;
       cache++)
    printf(", %llu, %llu, %llu", cache->bytes, cache->ways, cache->line_bytes);
  printf("]\n");
  assert(!VALGRIND_DO_CLIENT_REQUEST_EXPR(1, SIM_REQUEST_READ, SIM_THIS_THREAD, NULL, 0, 0, 0));
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } scenarios[] = {{"threads", threads}, {"succession", succession}, {"fork", forks},
                   {"timer", timer},     {"faults", faults},         {"requests", requests}};
  for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; index++)
    if (argc == 2 && strcmp(argv[1], scenarios[index].name) == 0) {
      scenarios[index].run();
      return 0;
    }
  return 2;
}
