/* Drives the Boehm collector through the steps that its arguments name, then prints, as JSON, what
 * libgc and the kernel say happened. */
#define GC_THREADS
#include <gc.h>
#include <glob.h>
#include <papirts_boehm.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TREE_DEPTH = 17, ROUNDS = 12, GARBAGE_OBJECTS = 200000, THREADS = 3 };

struct node {
  struct node *children[2];
};

static struct node *volatile live;
static unsigned long events[GC_EVENT_THREAD_UNSUSPENDED + 1];
static long long leader_ns;
static GC_EventType last_event, stop_after;
static _Atomic long long threads_ns;

static long long thread_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void note_event(GC_EventType event) {
  static long long start_ns;
  events[event]++;
  last_event = event;
  if (event == GC_EVENT_START)
    start_ns = thread_ns();
  if (event == GC_EVENT_END)
    leader_ns += thread_ns() - start_ns;
}

static void read_line(const char *folder, const char *name, char *line, int size) {
  char path[128];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "r");
  if (!file || !fgets(line, size, file))
    abort();
  fclose(file);
}

static long long markers_ns(void) {
  long long sum = 0;
  glob_t tasks;
  if (glob("/proc/self/task/*", 0, NULL, &tasks) != 0)
    abort();
  for (size_t i = 0; i < tasks.gl_pathc; i++) {
    char line[128];
    read_line(tasks.gl_pathv[i], "comm", line, sizeof line);
    if (strstr(line, "GC-marker")) {
      read_line(tasks.gl_pathv[i], "schedstat", line, sizeof line);
      sum += strtoll(line, NULL, 10);
    }
  }
  globfree(&tasks);
  return sum;
}

static void build_tree(void) {
  size_t count = (size_t)1 << TREE_DEPTH;
  struct node **nodes = GC_MALLOC(count * sizeof(struct node *));
  for (size_t i = 1; i < count; i++) {
    nodes[i] = GC_NEW(struct node);
    if (i > 1)
      nodes[i / 2]->children[i % 2] = nodes[i];
  }
  live = nodes[1];
  GC_FREE(nodes);
}

static void allocate(void) {
  for (int i = 0; i < ROUNDS * GARBAGE_OBJECTS; i++)
    GC_reachable_here(GC_NEW(struct node));
}

static void collect(void) {
  for (int i = 0; i < ROUNDS; i++)
    GC_gcollect();
}

static void compute(void) {
  for (long long end = thread_ns() + 200000000; thread_ns() < end;)
    continue;
}

static int should_stop(void) {
  return last_event == stop_after;
}

static void abandon_after(GC_EventType event) {
  stop_after = event;
  if (GC_try_to_collect(should_stop))
    abort();
}

static void abandon_marking(void) {
  abandon_after(GC_EVENT_MARK_START);
}

/* Before marking, libgc asks whether to stop only while blocks wait to be swept. A full block
 * does not wait, so every other one of these objects is dropped. */
static void abandon_early(void) {
  static struct node *volatile kept;
  for (int i = 0; i < 1000; i++) {
    struct node *node = GC_NEW(struct node);
    node->children[0] = kept;
    if (i % 2)
      kept = node;
  }
  GC_gcollect();
  abandon_after(GC_EVENT_START);
}

static void replace_callback(void) {
  GC_set_on_collection_event(note_event);
}

static void limit_pauses(void) {
  GC_set_time_limit(0);
}

static void *mutate(void *unused) {
  papirts_thread_begin();
  allocate();
  threads_ns += thread_ns();
  return unused;
}

static void run_threads(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], NULL, mutate, NULL) != 0)
      abort();
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}

static void initialise_again(void) {
  papirts_boehm_init(NULL, NULL);
}

static const struct step {
  const char *name;
  void (*take)(void);
} steps[] = {
    {"abandon-early", abandon_early},
    {"abandon-marking", abandon_marking},
    {"allocate", allocate},
    {"collect", collect},
    {"compute", compute},
    {"incremental", GC_enable_incremental},
    {"init-again", initialise_again},
    {"limit-pauses", limit_pauses},
    {"markers", GC_start_mark_threads},
    {"replace-callback", replace_callback},
    {"threads", run_threads},
    {"tree", build_tree},
};

static void take_step(const char *name) {
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
    if (strcmp(steps[i].name, name) == 0) {
      steps[i].take();
      return;
    }
  }
  abort();
}

int main(int argc, char **argv) {
  GC_set_on_collection_event(note_event);
  papirts_boehm_init(&argc, &argv);
  GC_INIT();
  for (int i = 1; i < argc; i++)
    take_step(argv[i]);

  GC_word collections = GC_get_gc_no();
  printf(
      "{\"collections\": %lu, \"pauses\": %lu, \"sweeps\": %lu, \"leader_ns\": %lld, "
      "\"markers_ns\": %lld, \"threads_ns\": %lld, \"bytes_before_last\": %zu, \"hooked\": %d}\n",
      (unsigned long)collections, events[GC_EVENT_PRE_STOP_WORLD], events[GC_EVENT_RECLAIM_END],
      leader_ns, markers_ns(), threads_ns, GC_get_total_bytes() - GC_get_bytes_since_gc(),
      GC_get_on_collection_event() != note_event);
  return 0;
}
