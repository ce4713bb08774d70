/* Functions with known shares of each phase. They measure their own CPU time, and print it.
 * Usage: hot SCENE ROUNDS [LIBRARY...] */
#include "workload.h"

#include <dlfcn.h>
#include <papirts.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

enum { LINE = 64, LINES = 4096, TURNS = 100000 };
enum { PARSE, EVALUATE, MARK, SWEEP, HELP, FUNCTIONS };

static long rounds;
static double seconds[FUNCTIONS];
static volatile char lines[LINES * LINE];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Each unit is the same in time, instructions and level 1 misses. The loads are added up, because
 * Valgrind removes one whose value is not used. */
#define HOT(name, index, units)                                                                    \
  __attribute__((noinline)) void name(void);                                                       \
  void name(void) {                                                                                \
    double start = now();                                                                          \
    int sum = 0;                                                                                   \
    for (int unit = 0; unit < (units); unit++) {                                                   \
      for (long line = 0; line < LINES; line++)                                                    \
        sum += lines[line * LINE];                                                                 \
      for (long turn = 0; turn < TURNS; turn++)                                                    \
        __asm__ volatile("");                                                                      \
    }                                                                                              \
    __asm__ volatile("" : : "r"(sum));                                                             \
    seconds[index] += now() - start;                                                               \
  }
HOT(parse, PARSE, 7)
HOT(evaluate, EVALUATE, 3)
HOT(mark, MARK, 2)
HOT(sweep, SWEEP, 6)
HOT(help, HELP, 4)

__attribute__((noinline)) void collect(unsigned kind);
void collect(unsigned kind) {
  papirts_gc_begin();
  mark();
  sweep();
  papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info), .kind = kind});
}

static void one_thread(void) {
  for (long round = 0; round < rounds; round++) {
    papirts_region_begin("a \"round\"");
    parse();
    evaluate();
    collect((unsigned)round % 2);
    papirts_region_end("a \"round\"");
  }
}

/* A collector's thread that calls nothing of ours. */
static void *help_unannounced(void *unused) {
  prctl(PR_SET_NAME, "helper-1");
  for (long round = 0; round < rounds; round++)
    help();
  return unused;
}

static void *mutate(void *unused) {
  prctl(PR_SET_NAME, "second");
  papirts_thread_begin();
  one_thread();
  return unused;
}

static void beside(void *(*function)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, function, NULL);
  one_thread();
  pthread_join(thread, NULL);
}

static void faults(void) {
  touch_pages(3000);
  papirts_gc_begin();
  touch_pages(1000);
  papirts_gc_end(NULL);
}

static void warm_up(void) {
  for (long round = 0; round < rounds; round++)
    parse();
  papirts_reset();
  papirts_pause();
  for (long round = 0; round < rounds; round++)
    collect(0);
  papirts_resume();
  for (long round = 0; round < rounds; round++)
    evaluate();
}

/* The libraries come and go, and so are likely to be at the same address. */
static void load(char **paths) {
  for (; *paths; paths++) {
    void *library = dlopen(*paths, RTLD_NOW);
    void (*run)(long) = NULL;
    *(void **)&run = dlsym(library, "run");
    run(rounds * TURNS);
    dlclose(library);
  }
}

/* The only child that it can wait for must be its own. */
static void forking(void) {
  if (fork() == 0) {
    for (long round = 0; round < rounds; round++)
      help();
    exit(0);
  }
  one_thread();
  int children = 0;
  while (waitpid(-1, NULL, __WALL) > 0)
    children++;
  printf("children %d\n", children);
}

static long wall_nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Pauses of 1 to `rounds` tenths of a millisecond. It clocks each from inside and from outside, so
 * the true length lies between the two however long the thread waits for a CPU. */
static void pauses(void) {
  for (long round = 1; round <= rounds; round++) {
    long before = wall_nanoseconds();
    papirts_worker_begin();
    long start = wall_nanoseconds();
    usleep((useconds_t)round * 100);
    papirts_gc_begin();
    papirts_worker_end();
    long end = wall_nanoseconds();
    papirts_gc_end(NULL);
    printf("pause %ld %ld\n", end - start, wall_nanoseconds() - before);
  }
}

static void empty_collections(void) {
  for (long round = 0; round < rounds; round++) {
    papirts_gc_begin();
    papirts_gc_end(NULL);
  }
}

/* It waits for a line, so that the test can look at it and at its monitor. */
static void stand_still(void) {
  puts("ready");
  fflush(stdout);
  getchar();
}

int main(int argc, char **argv) {
  papirts_init(&argc, &argv,
               &(papirts_config){.size = sizeof(papirts_config),
                                 .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART});
  rounds = strtol(argv[2], NULL, 10);
  papirts_threads_adopt("helper-", PAPIRTS_PHASE_CONCURRENT_GC);
  const char *scene = argv[1];
  if (strcmp(scene, "helper") == 0 || strcmp(scene, "threads") == 0)
    beside(scene[0] == 'h' ? help_unannounced : mutate);
  else if (strcmp(scene, "load") == 0)
    load(argv + 3);
  static const struct {
    const char *name;
    void (*steps[3])(void);
  } scenes[] = {{"one", {one_thread}},
                {"faults", {faults}},
                {"warm-up", {warm_up}},
                {"fork", {forking}},
                {"pauses", {pauses}},
                {"exec", {one_thread}},
                {"kill", {one_thread}},
                {"empty", {empty_collections}},
                {"wait", {stand_still, one_thread, stand_still}},
                {"wait-empty", {stand_still, empty_collections, stand_still}}};
  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
    for (size_t step = 0; step < 3 && scenes[i].steps[step] && strcmp(scene, scenes[i].name) == 0;
         step++)
      scenes[i].steps[step]();
  if (strcmp(scene, "exec") == 0)
    execv(argv[3], argv + 3);
  if (strcmp(scene, "kill") == 0)
    raise(SIGKILL);
  printf("parse %f\nevaluate %f\nmark %f\nsweep %f\nhelp %f\n", seconds[PARSE], seconds[EVALUATE],
         seconds[MARK], seconds[SWEEP], seconds[HELP]);
  return 0;
}
