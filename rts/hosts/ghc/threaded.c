/* Linked with the threaded RTS only: stopping the world, parallel workers, and the concurrent mark
 * of the non-moving collector. */
#include "host.h"

static _Thread_local papirts_phase phase_before_sync;
static _Thread_local papirts_phase phase_before_mark;
static _Thread_local bool is_worker;

WRAP(void, stat_startGCSync, void *gc_thread) {
  phase_before_sync = papirts_phase_set(PAPIRTS_PHASE_SYNC);
  papirts_ghc_syncing = true;
  REAL(stat_startGCSync)(gc_thread);
}

/* Of two threads that set out to stop the world at once, the loser yields and then goes back to
 * Haskell code with no collection of its own to end its sync phase. */
WRAP(bool, yieldCapability, void *capability, void *task, bool may_collect) {
  if (papirts_ghc_syncing) {
    papirts_ghc_syncing = false;
    papirts_phase_set(phase_before_sync);
  }
  return REAL(yieldCapability)(capability, task, may_collect);
}

WRAP(void, gcWorkerThread, void *capability) {
  papirts_worker_begin();
  is_worker = true;
  REAL(gcWorkerThread)(capability);
  is_worker = false;
  papirts_phase_set(phase_before_sync);
}

/* A worker that has done its part spins until the leader releases it. On a busy machine that can
 * take long, and GHC does not count it as collecting. The leader calls this too. */
WRAP(void, stat_endGCWorker, void *capability, void *gc_thread) {
  REAL(stat_endGCWorker)(capability, gc_thread);
  if (!is_worker)
    return;
  papirts_worker_end();
  phase_before_sync = papirts_phase_set(PAPIRTS_PHASE_SYNC);
}

/* This pair also encloses the pause that ends the mark (stat_startNonmovingGcSync). */
WRAP(void, stat_startNonmovingGc, void) {
  phase_before_mark = papirts_phase_set(PAPIRTS_PHASE_CONCURRENT_GC);
  REAL(stat_startNonmovingGc)();
}

WRAP(void, stat_endNonmovingGc, void) {
  REAL(stat_endNonmovingGc)();
  papirts_phase_set(phase_before_mark);
}
