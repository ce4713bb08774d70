/* Reaches libpapirts through weak references, so that a program links and runs without it. These
 * pull nothing out of an archive: the GHC host does that, and the library is one object, so either
 * all of them are there or none. Only papirts_hs_counting may be called when there are none.
 *
 * The declarations repeat papirts.h, so that the package builds where papirts is not installed. The
 * tests compile this file with that header to compare them. */
#include <stddef.h>
#include <stdint.h>

#ifndef PAPIRTS_H
typedef struct papirts_reading papirts_reading;
typedef struct papirts_count {
  uint64_t value;
  int status;
} papirts_count;
#endif

#define WEAK __attribute__((weak))

WEAK int papirts_counting(void);
WEAK void papirts_process_region_begin(const char *name);
WEAK void papirts_process_region_end(const char *name);
WEAK void papirts_pause(void);
WEAK void papirts_resume(void);
WEAK void papirts_reset(void);
WEAK papirts_reading *papirts_read_process(void);
WEAK void papirts_reading_free(papirts_reading *reading);
WEAK papirts_count papirts_count_between(const papirts_reading *before,
                                         const papirts_reading *after, const char *event,
                                         int phase);
WEAK const char *papirts_event_name(size_t index);

/* Only Haskell calls these, so no header declares them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

int papirts_hs_counting(void) {
  return papirts_counting && papirts_counting();
}

void papirts_hs_region_begin(const char *name) {
  papirts_process_region_begin(name);
}

void papirts_hs_region_end(const char *name) {
  papirts_process_region_end(name);
}

void papirts_hs_pause(void) {
  papirts_pause();
}

void papirts_hs_resume(void) {
  papirts_resume();
}

void papirts_hs_reset(void) {
  papirts_reset();
}

papirts_reading *papirts_hs_read(void) {
  return papirts_read_process();
}

void papirts_hs_free(papirts_reading *reading) {
  papirts_reading_free(reading);
}

/* Returns the status, because Haskell cannot take a struct by value. */
int papirts_hs_count_between(const papirts_reading *before, const papirts_reading *after,
                             const char *event, int phase, uint64_t *value) {
  papirts_count count = papirts_count_between(before, after, event, phase);
  *value = count.value;
  return (int)count.status;
}

const char *papirts_hs_event_name(size_t index) {
  return papirts_event_name(index);
}
