/* A program that knows nothing of papirts. With -DBOEHM it has a runtime, and collects 3 times. It
 * touches 2000 pages, and then does what its arguments say. */
#include "workload.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#ifdef BOEHM
#include <gc/gc.h>
#else
#define GC_INIT() (void)0
#define GC_gcollect() (void)0
#endif

static void *touch(void *unused) {
  touch_pages(1000);
  return unused;
}

static void act(const char *word) {
  pthread_t thread;
  if (strcmp(word, "thread") == 0) {
    pthread_create(&thread, NULL, touch, NULL);
    pthread_join(thread, NULL);
  } else if (strcmp(word, "fork") == 0) {
    if (fork() == 0) {
      GC_gcollect();
      touch_pages(7000);
      _exit(0);
    }
    wait(NULL);
  } else if (strcmp(word, "wait") == 0) {
    printf("%d\n", getpid());
    (void)fflush(stdout);
    pause();
  } else if (strcmp(word, "_exit") == 0) {
    _exit(5);
  } else {
    (void)raise((int)strtol(word, NULL, 10));
  }
}

int main(int argc, char **argv) {
  GC_INIT();
  touch_pages(1000);
  for (int i = 0; i < 3; i++)
    GC_gcollect();
  touch_pages(1000);
  for (int i = 1; i < argc; i++)
    act(argv[i]);
}
