/* Scenes in which papirts's own calls are much of what happens:
 *
 *   own_work SCENE TIMES +RTS FLAGS */
#include <papirts.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, PAGES = 100, NAMES = 256, CROWD = 32 };

static long times;

static __attribute__((noinline)) void spin(long turns) {
#pragma GCC unroll 1 /* a branch for each turn */
  for (long turn = 0; turn < turns; turn++)
    __asm__ volatile("");
}

static void fault_pages(void) {
  char *memory = mmap(NULL, (size_t)PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (size_t page = 0; page < PAGES; page++)
    ((volatile char *)memory)[page * PAGE] = 1;
}

static void end_collection(unsigned kind) {
  papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info), .kind = kind});
}

/* Tiny steps of a collector, which does 7 eighths of the work. */
static void steps(void) {
  for (long step = 0; step < times; step++) {
    spin(500);
    papirts_gc_begin();
    spin(3500);
    end_collection(0);
  }
}

static void long_collections(void) {
  for (long step = 0; step < times; step++) {
    spin(1000000);
    papirts_gc_begin();
    spin(1000000);
    end_collection(0);
  }
}

/* Thirteen calls a turn, if a hook counts as one. */
static void every_call(void) {
  for (long turn = 0; turn < times; turn++) {
    papirts_gc_begin();
    papirts_gc_end(NULL);
    papirts_process_region_begin("process");
    papirts_process_region_end("process");
    papirts_pause();
    papirts_resume();
    papirts_reading *thread = papirts_read_thread(), *process = papirts_read_process();
    papirts_count_between(thread, thread, "instructions", PAPIRTS_ALL_PHASES);
    papirts_reading_free(thread);
    papirts_reading_free(process);
    papirts_phase_set(PAPIRTS_PHASE_MUTATOR);
    papirts_hook_begin();
    spin(100);
    papirts_hook_end();
  }
}

static void empty_regions(void) {
  static char names[NAMES][8];
  for (int name = 0; name < NAMES; name++)
    snprintf(names[name], sizeof names[name], "%d", name);
  for (long turn = 0; turn < times * NAMES; turn++) {
    papirts_region_begin(names[turn % NAMES]);
    papirts_region_end(names[turn % NAMES]);
  }
}

/* Prints the status of the CPU time between two readings, around that many turns. */
static void reading(void) {
  papirts_reading *before = papirts_read_thread();
  for (long turn = 0; turn < times; turn++) {
    papirts_gc_begin();
    papirts_gc_end(NULL);
  }
  papirts_reading *middle = papirts_read_thread();
  spin(20000000);
  papirts_reading *after = papirts_read_thread();
  printf("%d %d\n", papirts_count_between(before, middle, "cpu-time-ns", PAPIRTS_ALL_PHASES).status,
         papirts_count_between(middle, after, "cpu-time-ns", PAPIRTS_ALL_PHASES).status);
}

/* The name lies in a page that cannot be read until the handler has run, inside our call. */
static char *guarded_name;

static void unguard(int signal) {
  (void)signal;
  spin(times);
  mprotect(guarded_name, PAGE, PROT_READ);
}

static void handler(void) {
  guarded_name = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  snprintf(guarded_name, PAGE, "guarded");
  mprotect(guarded_name, PAGE, PROT_NONE);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = unguard}, NULL);
  papirts_region_begin(guarded_name);
  papirts_region_end(guarded_name);
}

static void *end_inside(void *begin) {
  (*(void (**)(void))begin)();
  fault_pages();
  return NULL;
}

static void on_thread_that_ends_inside(void (*begin)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, end_inside, &begin);
  pthread_join(thread, NULL);
}

static void worker_ends(void) {
  for (unsigned kind = 0; kind < 2; kind++) {
    papirts_gc_begin();
    for (unsigned worker = 0; worker <= kind; worker++)
      on_thread_that_ends_inside(papirts_worker_begin);
    end_collection(kind);
  }
}

static void leader_ends(void) {
  on_thread_that_ends_inside(papirts_gc_begin);
  papirts_gc_begin();
  end_collection(1);
}

/* Kind 1 keeps three lots of pages and kind 2 two, after a reset that leaves kind 0 one. */
static void paused_collections(void) {
  papirts_gc_begin();
  fault_pages();
  on_thread_that_ends_inside(papirts_worker_begin);
  papirts_reset();
  fault_pages();
  end_collection(0);

  papirts_gc_begin();
  fault_pages();
  on_thread_that_ends_inside(papirts_worker_begin);
  papirts_pause();
  fault_pages();
  on_thread_that_ends_inside(papirts_worker_begin);
  papirts_resume();
  fault_pages();
  end_collection(1);

  papirts_gc_begin();
  fault_pages();
  on_thread_that_ends_inside(papirts_worker_begin);
  papirts_pause();
  fault_pages();
  end_collection(2);
  papirts_resume();
}

static atomic_long jobs;
static atomic_int started, stop;

static void *do_jobs(void *unused) {
  papirts_thread_begin();
  for (started++; !stop; jobs++) {
    papirts_region_begin("job");
    papirts_region_end("job");
  }
  return unused;
}

/* For each call that reads all threads, prints the CPU time in milliseconds that the busy
 * threads got while it lasted. Unlike wall time, that does not grow with the machine's load. */
static void crowd(void) {
  static void (*const calls[])(void) = {papirts_pause, papirts_resume, papirts_reset,
                                        (void (*)(void))papirts_read_process};
  pthread_t threads[CROWD];
  for (int i = 0; i < CROWD; i++)
    pthread_create(&threads[i], NULL, do_jobs, NULL);
  while (started < CROWD)
    usleep(1000);
  for (size_t call = 0; call < sizeof calls / sizeof *calls; call++) {
    usleep(100000);
    clock_t start = clock();
    calls[call]();
    printf("%ld\n", (clock() - start) * 1000 / CLOCKS_PER_SEC);
  }
  stop = 1;
  for (int i = 0; i < CROWD; i++)
    pthread_join(threads[i], NULL);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*play)(void);
  } scenes[] = {{"steps", steps},
                {"long-collections", long_collections},
                {"every-call", every_call},
                {"empty-regions", empty_regions},
                {"reading", reading},
                {"handler", handler},
                {"worker-ends", worker_ends},
                {"leader-ends", leader_ends},
                {"paused-collections", paused_collections},
                {"crowd", crowd}};
  papirts_init(&argc, &argv,
               &(papirts_config){.size = sizeof(papirts_config),
                                 .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART});
  times = strtol(argv[2], NULL, 10);
  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
    if (strcmp(argv[1], scenes[i].name) == 0)
      scenes[i].play();
}
