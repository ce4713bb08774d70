/* A program that knows nothing of papirts. With -DBOEHM it has a runtime, and collects 3 times. It
 * touches 2000 pages, and then does what its arguments say. */
#include "workload.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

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

static void *sleep_for_ever(void *unused) {
  while (pause())
    continue;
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
  } else if (strcmp(word, "busy-child") == 0) {
    if (fork() == 0) {
      while (clock() < CLOCKS_PER_SEC / 5)
        continue;
      _exit(0);
    }
    wait(NULL);
  } else if (strcmp(word, "cancel") == 0) {
    pthread_create(&thread, NULL, sleep_for_ever, NULL);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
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
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "exec") == 0)
      execv(argv[i + 1], argv + i + 1);
    if (strcmp(argv[i], "exec-bare") == 0)
      execve(argv[i + 1], argv + i + 1, (char *[]){NULL});
    act(argv[i]);
  }
}
