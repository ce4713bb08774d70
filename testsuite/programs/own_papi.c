/* A program that uses PAPI itself, from start to shutdown, and prints what it counted. */
#include "workload.h"

#include <papi.h>
#include <papirts.h>
#include <pthread.h>

int main(int argc, char **argv) {
  if (papirts_init(&argc, &argv, NULL) != PAPIRTS_OK)
    return 2;
  int set = PAPI_NULL;
  long long count = 0;
  if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
      PAPI_thread_init((unsigned long (*)(void))pthread_self) != PAPI_OK ||
      PAPI_create_eventset(&set) != PAPI_OK || PAPI_add_event(set, PAPI_TOT_INS) != PAPI_OK ||
      PAPI_start(set) != PAPI_OK)
    return 3;
  papirts_gc_begin();
  touch_pages(1000);
  papirts_gc_end(NULL);
  if (PAPI_stop(set, &count) != PAPI_OK)
    return 4;
  printf("%lld\n", count);
  PAPI_shutdown();
  papirts_gc_begin();
  touch_pages(500);
  papirts_gc_end(NULL);
}
