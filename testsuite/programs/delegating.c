/* A linked program that does its work itself, or has a thread or a child do it in some way. */
#include <papirts.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *work(void *unused) {
  struct timespec used = {0};
  while (used.tv_nsec < 50000000)
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return unused;
}

static void work_in_child(void) {
  int ends[2];
  char byte = 0;
  if (pipe(ends) != 0)
    _exit(1);
  if (fork() == 0) {
    work(NULL);
    _exit(0);
  }
  close(ends[1]);
  if (read(ends[0], &byte, 1) != 0)
    _exit(1);
}

int main(int argc, char **argv) {
  papirts_init(&argc, &argv,
               &(papirts_config){.size = sizeof(papirts_config), .options = PAPIRTS_MAY_RESTART});
  papirts_setting("way", "none");
  papirts_setting("way", argv[1]);
  if (strcmp(argv[1], "itself") == 0) {
    work(NULL);
  } else if (strcmp(argv[1], "threads") == 0) {
    pthread_t thread;
    for (int i = 0; i < 3; i++)
      if (pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
  } else {
    if (strcmp(argv[1], "ignored-child") == 0)
      (void)signal(SIGCHLD, SIG_IGN);
    work_in_child();
    if (strcmp(argv[1], "waited-child") == 0)
      wait(NULL);
  }
}
