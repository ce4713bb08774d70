/* Follows every RTS through its collections, its new threads and its exit. */
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

_Thread_local bool papirts_ghc_syncing;

static void (*program_hook)(const struct GCDetails_ *);

WRAP(void, stat_startGC, void *capability, void *gc_thread) {
  papirts_ghc_syncing = false;
  papirts_gc_begin();
  REAL(stat_startGC)(capability, gc_thread);
}

/* The public hook, because the arguments of stat_endGC change from one GHC to the next. */
static void end_collection(const struct GCDetails_ *details) {
  papirts_gc_info info = {.size = sizeof info,
                          .kind = details->gen,
                          .bytes_allocated = details->allocated_bytes,
                          .bytes_copied = details->copied_bytes};
  papirts_gc_end(&info);
  if (program_hook)
    program_hook(details);
}

void papirts_ghc_watch_collections(RtsConfig *config) {
  program_hook = config->gcDoneHook;
  config->gcDoneHook = end_collection;
}

typedef struct {
  void *(*function)(void *);
  void *argument;
} thread_start;

static void *run_counted(void *allocated) {
  thread_start start = *(thread_start *)allocated;
  free(allocated);
  papirts_thread_begin();
  return start.function(start.argument);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*function)(void *), void *argument) {
  if (!papirts_counting())
    return REAL(pthread_create)(thread, attributes, function, argument);
  thread_start *start = malloc(sizeof *start);
  if (!start)
    return EAGAIN;
  *start = (thread_start){function, argument};
  int error = REAL(pthread_create)(thread, attributes, run_counted, start);
  if (error)
    free(start);
  return error;
}

/* Every call from C into Haskell passes here, so this finds the threads that were started by a
 * shared library or before hs_init. */
WRAP(void *, rts_lock, void) {
  papirts_thread_begin();
  return REAL(rts_lock)();
}

WRAP(void, stat_startExit, void) {
  papirts_phase_set(PAPIRTS_PHASE_EXIT);
  if (papirts_counting()) /* the program may have changed the number of capabilities */
    papirts_ghc_note_settings();
  REAL(stat_startExit)();
}

/* Every way out of a Haskell main leads to one of these. */

WRAP(void, shutdownHaskellAndExit, int status, int is_fast) {
  papirts_exiting((unsigned char)status);
  REAL(shutdownHaskellAndExit)(status, is_fast);
}

WRAP(void, shutdownHaskellAndSignal, int number, int is_fast) {
  papirts_exiting(-number);
  REAL(shutdownHaskellAndSignal)(number, is_fast);
}

static bool ghc_has_reported;
static FILE *reopened_stream;

FILE *papirts_ghc_summary_stream(void) {
  if (ghc_has_reported)
    return reopened_stream;
  /* The file of -t is read by programs, which our summary would break. */
  return RtsFlags.GcFlags.giveStats >= SUMMARY_GC_STATS ? RtsFlags.GcFlags.statsFile : NULL;
}

/* A second stream that shares the position of the first. If none can be had, the summary goes to
 * stderr rather than being lost. */
static FILE *reopen(FILE *stream) {
  int descriptor = fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0)
    return NULL;
  FILE *copy = fdopen(descriptor, "w");
  if (!copy)
    close(descriptor);
  return copy;
}

/* GHC prints its summary and closes the file in this one call. */
WRAP(void, stat_exitReport, void) {
  FILE *stream = papirts_counting() ? papirts_ghc_summary_stream() : NULL;
  reopened_stream = stream ? reopen(stream) : NULL;
  ghc_has_reported = true;
  REAL(stat_exitReport)();
  papirts_finish();
  if (reopened_stream && fclose(reopened_stream) != 0)
    perror("papirts: cannot write the summary to the file of -s");
  reopened_stream = NULL;
}
