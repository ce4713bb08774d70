/* Reads the records of the kernel's ring buffers, one for each CPU, in the order of their times. */
#ifndef PAPIRTS_MONITOR_PERF_RECORDS_H
#define PAPIRTS_MONITOR_PERF_RECORDS_H

#include "perf_rings.h"

struct sample_record {
  struct perf_event_header header;
  uint64_t address;
  int32_t pid, tid;
  uint64_t time; /* every other type of record ends with its time */
  /* Only for call paths. After the stack's bytes comes the number of them that are valid. */
  uint64_t abi, registers[REGISTER_COUNT], stack_room;
  char stack[];
};

struct record_reader {
  /* Returns false to stop reading. */
  bool (*take)(const void *record);

  /* Comes at a place where a ring was full, so that any record may be missing there. The kernel
   * says so only with the next record on that CPU, and the program may never run there again. */
  void (*repair)(void);
};

/* Starts a round: notes how far each ring has been written. */
void records_mark(struct rings *rings);

/* Reads up to the marks, and beyond one where that is needed to keep the order. */
void records_read(struct rings *rings, const struct record_reader *reader);

#endif
