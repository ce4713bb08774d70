/* Regions and readings over a known number of page faults; argv[1] picks a scenario. */
#include "workload.h"

#include <papirts.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static void collect(int pages) {
  papirts_gc_begin();
  touch_pages(pages);
  papirts_gc_end(NULL);
}

static void on_a_thread(void *(*function)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, function, NULL);
  pthread_join(thread, NULL);
}

static void *inner(void *unused) {
  papirts_region_begin("inner");
  touch_pages(100);
  collect(200);
  papirts_region_end("inner");
  return unused;
}

static void nested(void) {
  touch_pages(5000);
  papirts_process_region_begin("everything");
  papirts_region_begin("outer");
  touch_pages(1000);
  inner(NULL);
  papirts_region_begin("outer");
  inner(NULL);
  papirts_region_end("outer");
  on_a_thread(inner);
  papirts_region_end("outer");
  papirts_process_region_end("everything");
  papirts_gc_begin();
  touch_pages(3000);
  papirts_region_begin("in a pause");
  touch_pages(700);
  papirts_region_end("in a pause");
  papirts_gc_end(NULL);
}

static void warm_up(void) {
  papirts_region_begin("open");
  papirts_process_region_begin("open everywhere");
  touch_pages(5000);
  inner(NULL);
  papirts_reset();
  touch_pages(1000);
  papirts_pause();
  papirts_pause();
  on_a_thread(inner);
  collect(4000);
  papirts_resume();
  papirts_resume();
  inner(NULL);
  papirts_process_region_end("open everywhere");
  papirts_region_end("open");
  papirts_pause();
  collect(4000);
}

static void mismatched(void) {
  char name[100];
  papirts_region_begin("a");
  papirts_region_end("typo");
  papirts_region_end(NULL);
  papirts_region_begin(NULL);
  papirts_process_region_end("a");
  papirts_process_region_begin("a");
  papirts_region_begin("b");
  touch_pages(300);
  papirts_region_end("a");
  touch_pages(200);
  papirts_region_end("b");
  for (int i = 0; i < 100; i++)
    papirts_region_begin("deep");
  for (int i = 0; i < 100; i++) {
    touch_pages(10);
    papirts_region_end("deep");
  }
  papirts_region_begin("never ended");
  for (int i = 0; i < 300; i++) {
    (void)snprintf(name, sizeof name, "%0*d", i == 0 ? 80 : 3, i);
    papirts_region_begin(name);
    papirts_region_end(name);
  }
  collect(400);
}

static void print_counts(papirts_reading *before, papirts_reading *after) {
  for (size_t i = 0; papirts_event_name(i); i++) {
    printf("%s", papirts_event_name(i));
    for (int phase = PAPIRTS_ALL_PHASES; phase <= PAPIRTS_PHASE_GC; phase += 2) {
      papirts_count count = papirts_count_between(before, after, papirts_event_name(i), phase);
      printf(" %llu %d", (unsigned long long)count.value, count.status);
    }
    putchar('\n');
  }
  papirts_reading_free(before);
  papirts_reading_free(after);
}

static void read_around_work(papirts_reading *(*read)(void)) {
  touch_pages(5000);
  papirts_reading *before = read();
  touch_pages(1000);
  collect(2000);
  on_a_thread(inner);
  for (int i = 0; i < 50; i++)
    usleep(100);
  print_counts(before, read());
}

static void read_thread(void) {
  read_around_work(papirts_read_thread);
}

static void read_process(void) {
  read_around_work(papirts_read_process);
}

static atomic_int running = 3;

static void *churn(void *unused) {
  for (int i = 0; i < 300; i++) {
    papirts_region_begin("churn");
    collect(2);
    papirts_region_end("churn");
  }
  running--;
  return unused;
}

/* Reading other threads must not cost them a single switch. */
static void read_while_others_switch(void) {
  pthread_t threads[3];
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, churn, NULL);
  while (running > 0) {
    papirts_process_region_begin("watch");
    papirts_reading_free(papirts_read_process());
    papirts_process_region_end("watch");
    usleep(50);
  }
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } scenarios[] = {{"nested", nested},
                   {"warm-up", warm_up},
                   {"mismatched", mismatched},
                   {"read-thread", read_thread},
                   {"read-process", read_process},
                   {"race", read_while_others_switch}};
  papirts_init(
      &argc, &argv,
      &(papirts_config){.size = sizeof(papirts_config),
                        .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART | PAPIRTS_QUIET});
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
    if (strcmp(scenarios[i].name, argv[1]) == 0)
      scenarios[i].run();
}
