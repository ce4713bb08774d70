/* Programs that make profiling hard. Usage: awkward SCENE ROUNDS */
#include <dlfcn.h>
#include <papirts.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Kept whole, and under its own name. */
#if __has_attribute(noclone)
#define NAMED __attribute__((noinline, noclone))
#else
#define NAMED __attribute__((noinline))
#endif

static long rounds;

static NAMED void spin(long turns) {
  for (long turn = 0; turn < turns; turn++)
    __asm__ volatile("");
}

static void in_a_thread(void *(*function)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, function, NULL);
  pthread_join(thread, NULL);
}

static void *live_briefly(void *unused) {
  prctl(PR_SET_NAME, "brief");
  spin(20000);
  return unused;
}

static void short_threads(void) {
  for (long round = 0; round < rounds; round++)
    in_a_thread(live_briefly);
}

/* Every way down has other return addresses, and the same names. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static NAMED long descend(unsigned long way, int depth) {
  volatile long kept = 0;
  if (depth == 0)
    spin(100000);
  else if (way & 1)
    kept += descend(way >> 1, depth - 1);
  else
    kept -= 3 * descend(way >> 1, depth - 1);
  return kept;
}

static void tree(void) {
  for (long round = 0; round < rounds; round++)
    descend((unsigned long)round * 0x9e3779b97f4a7c15UL, 60);
}

static void deep(void) {
  for (long round = 0; round < rounds; round++)
    descend(0, 5000);
}

static NAMED void *help(void *unused) {
  for (long round = 0; round < rounds; round++)
    spin(100000);
  return unused;
}

static void *start_a_helper(void *unused) {
  prctl(PR_SET_NAME, "helper-1");
  in_a_thread(help);
  return unused;
}

/* A thread has the name of the one that started it. */
static void heir(void) {
  in_a_thread(start_a_helper);
}

static NAMED void handle(int number) {
  (void)number;
  help(NULL);
  _exit(0);
}

#ifdef __x86_64__
/* The signal comes at the first instruction of one function, and so just after another. */
__asm__(".text\n"
        ".type neighbour, @function\nneighbour: .cfi_startproc\nret\n.cfi_endproc\n"
        ".size neighbour, .-neighbour\n"
        ".type trap, @function\ntrap: .cfi_startproc\nud2\n.cfi_endproc\n.size trap, .-trap\n");
void trap(void);
#else
#define trap __builtin_trap
#endif

static void handler(void) {
  signal(SIGILL, handle);
  signal(SIGTRAP, handle);
  trap();
  abort();
}

static void run_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  void (*run)(long) = NULL;
  *(void **)&run = dlsym(library, "run");
  run(rounds * 100000);
  dlclose(library);
}

/* It waits for a line, so that the test can look at it and at its monitor. */
static void stand_still(void) {
  puts("ready");
  fflush(stdout);
  getchar();
}

static void reload(void) {
  run_library("./library.so");
  stand_still();
  run_library("./library.so");
}

/* Each new name is a record in the kernel's buffer. Unlike samples, they fill it however fast the
 * machine is, and then the library's mapping finds no room. */
static void load_late(void) {
  for (int i = 0; i < 100000; i++)
    prctl(PR_SET_NAME, "filler");
  dlopen("./library.so", RTLD_NOW);
  stand_still();
  run_library("./library.so");
}

/* The journal fills during a pause. */
static void resume_late(void) {
  papirts_pause();
  for (long round = 0; round < 300000; round++) {
    papirts_gc_begin();
    papirts_gc_end(NULL);
  }
  papirts_resume();
  stand_still();
  help(NULL);
}

static void unfinished_regions(void) {
  papirts_process_region_begin("paused");
  help(NULL);
  papirts_pause();
  help(NULL);
  papirts_resume();
  help(NULL);
  papirts_process_region_end("paused");
  papirts_region_begin("open");
  papirts_process_region_begin("open everywhere");
  help(NULL);
}

static void *outlive(void *unused) {
  papirts_thread_begin();
  return help(unused);
}

static void main_leaves(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, outlive, NULL);
  pthread_exit(NULL);
}

static pthread_t starter;
static pthread_barrier_t sampling_began;

static void *help_once_sampled(void *unused) {
  pthread_barrier_wait(&sampling_began);
  return help(unused);
}

/* Starts a thread when slow_listing.c asks for one, which is while the monitor lists them. */
static void *start_on_request(void *unused) {
  pthread_t thread;
  fclose(fopen("listed", "r"));
  pthread_create(&thread, NULL, help_once_sampled, NULL);
  fclose(fopen("started", "w"));
  pthread_join(thread, NULL);
  return unused;
}

static void unlisted_thread(void) {
  pthread_barrier_wait(&sampling_began);
  pthread_join(starter, NULL);
}

int main(int argc, char **argv) {
  if (strcmp(argv[1], "unlisted-thread") == 0) {
    pthread_barrier_init(&sampling_began, NULL, 2);
    pthread_create(&starter, NULL, start_on_request, NULL);
  }
  if (strcmp(argv[1], "secret") == 0)
    prctl(PR_SET_DUMPABLE, 0);
  papirts_init(&argc, &argv,
               &(papirts_config){.size = sizeof(papirts_config),
                                 .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART});
  papirts_threads_adopt("helper-", PAPIRTS_PHASE_CONCURRENT_GC);
  rounds = strtol(argv[2], NULL, 10);
  static const struct {
    const char *name;
    void (*play)(void);
  } scenes[] = {{"short-threads", short_threads},
                {"tree", tree},
                {"deep", deep},
                {"heir", heir},
                {"handler", handler},
                {"reload", reload},
                {"main-leaves", main_leaves},
                {"unlisted-thread", unlisted_thread},
                {"load-late", load_late},
                {"resume-late", resume_late},
                {"regions", unfinished_regions}};
  stand_still();
  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
    if (strcmp(argv[1], scenes[i].name) == 0)
      scenes[i].play();
  stand_still();
  return 0;
}
