/* Calls the API in every wrong order, with a known number of page faults in each phase. */
#include "workload.h"

#include <papirts.h>

static void call_everything(void) {
  papirts_gc_end(NULL);
  papirts_gc_begin();
  papirts_worker_begin();
  papirts_worker_end();
  papirts_phase_set(PAPIRTS_PHASE_EXIT);
  papirts_thread_begin();
  papirts_threads_adopt("", PAPIRTS_PHASE_GC);
  touch_pages(50);
  papirts_finish();
}

int main(int argc, char **argv) {
  call_everything();
  if (papirts_counting() || papirts_init(&argc, &argv, NULL) != PAPIRTS_OK ||
      papirts_init(NULL, NULL, NULL) != PAPIRTS_OK)
    return 2;
  papirts_gc_end(NULL);
  papirts_worker_end();
  papirts_phase_set(PAPIRTS_PHASE_GC);
  papirts_phase_set((papirts_phase)99);
  papirts_threads_adopt(NULL, PAPIRTS_PHASE_GC);
  touch_pages(300);
  papirts_gc_begin();
  papirts_gc_begin();
  touch_pages(200);
  papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info), .kind = 3});
  touch_pages(200);
  papirts_gc_end(&(papirts_gc_info){.size = sizeof(papirts_gc_info), .kind = 4000000000U});
  papirts_gc_begin();
  papirts_gc_end(&(papirts_gc_info){.size = 0, .kind = 2});
  papirts_gc_begin();
  touch_pages(100);
  papirts_finish();
  call_everything();
  return papirts_counting();
}
