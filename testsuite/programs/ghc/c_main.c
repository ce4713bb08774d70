/* A C main round Exported.hs. Its first argument says how it starts the RTS. */
#include "Rts.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

HsInt churn(HsInt size);

static unsigned collections;
static pthread_barrier_t started;

static void count_collection(const struct GCDetails_ *details) {
  (void)details;
  collections++;
}

static void *call_haskell(void *size) {
  pthread_barrier_wait(&started);
  printf("%ld\n", (long)churn(strtol(size, NULL, 10)));
  return NULL;
}

int main(int argc, char **argv) {
  const char *how = argv[1];
  puts("before hs_init");
  fflush(stdout);

  /* This thread is older than the RTS, and than the counters. */
  pthread_t caller;
  pthread_barrier_init(&started, NULL, 2);
  pthread_create(&caller, NULL, call_haskell, argv[2]);

  if (strcmp(how, "hs_init") == 0) {
    hs_init(&argc, &argv);
  } else if (strcmp(how, "no_arguments") == 0) {
    hs_init(NULL, NULL);
  } else if (strcmp(how, "hs_init_with_rtsopts") == 0) {
    hs_init_with_rtsopts(&argc, &argv);
  } else {
    RtsConfig config = defaultRtsConfig;
    config.rts_opts_enabled = RtsOptsAll;
    config.gcDoneHook = count_collection;
    hs_init_ghc(&argc, &argv, config);
  }
  hs_init(&argc, &argv);
  hs_exit();

  pthread_barrier_wait(&started);
  pthread_join(caller, NULL);
  hs_exit();
  printf("%d arguments, %u collections\n", argc, collections);
  return 0;
}
