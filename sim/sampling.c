/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The models run late, on a trace, and so do not know where an event came from. But a thread that
 * is N events from its next sample cannot get there in fewer than N accesses or branches. Generated
 * code counts those down, and has the trace flushed when it may have arrived; if it has, the last
 * instruction caused the event, and the stack is still as it was. */
#include "sampling.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vki.h"

#include "counts.h"

enum {
  MEMORY_COUNTERS = 1 << SIM_L1_ACCESSES | 1 << SIM_L1_MISSES | 1 << SIM_L2_MISSES |
                    1 << SIM_LLC_MISSES | 1 << SIM_TLB_MISSES,
  PATIENCE_MILLISECONDS = 30000
};

static struct sim_ring *ring;
static struct {
  ULong period, added, subtracted, wants_stacks;
} sampled;                   /* in case the program spoils the ring */
static ULong *samples_taken; /* by each thread */

/* The periods of the thread that starts the sampling are counted from that moment. What it had
 * towards a sample then is set aside until the end. */
static ThreadId starter;
static ULong set_aside;

/* A phase switch reads the counts, and only then notes itself in the journal. Samples from between
 * the two would reach the monitor before their phase does, so they are held back. */
enum { HELD_INSTRUCTIONS = 500 };
static ULong filled, held_until, starters_events_at_reading;

/* Written by generated code. */
static struct {
  Long countdown;
  ULong instruction, stack_pointer, frame_pointer;
} latest;

/* NULL if the reader has stopped reading. */
static struct sim_record *next_record(enum sim_record_type type) {
  for (Int waited = 0;
       filled - __atomic_load_n(&ring->consumed, __ATOMIC_ACQUIRE) >= SIM_RING_RECORDS; waited++) {
    if (ring->lost > 0 || waited == PATIENCE_MILLISECONDS)
      return NULL;
    VG_(poll)(NULL, 0, 1);
  }
  struct sim_record *record = &ring->records[filled % SIM_RING_RECORDS];
  record->type = type;
  record->tid = (ULong)VG_(gettid)();
  record->time = counts_process_instructions();
  VG_(prctl)(VKI_PR_GET_NAME, (ULong)record->thread_name, 0, 0, 0);
  return record;
}

static void release(void) {
  __atomic_store_n(&ring->written, filled, __ATOMIC_RELEASE);
}

static void publish(ULong records) {
  filled += records;
  if (counts_process_instructions() >= held_until && ring->written != filled)
    release();
}

static void take_samples(enum sim_record_type type, ULong samples) {
  struct sim_record *record = next_record(type);
  if (!record) {
    ring->lost += samples;
    return;
  }
  const NSegment *stack = sampled.wants_stacks ? VG_(am_find_nsegment)(latest.stack_pointer) : NULL;
  record->samples = samples;
  record->instruction = latest.instruction;
  record->stack_pointer = latest.stack_pointer;
  record->frame_pointer = latest.frame_pointer;
  record->size = stack && stack->hasR && stack->kind == SkAnonC
                     ? VG_MIN(stack->end + 1 - latest.stack_pointer, SIM_STACK_BYTES)
                     : 0;
  VG_(memcpy)(record->bytes, (const void *)latest.stack_pointer, record->size);
  publish(1);
}

static ULong events_of(ThreadId thread) {
  const ULong *counts = counts_of(thread, SIM_THIS_THREAD);
  ULong events = 0;
  for (Int counter = 0; counter < SIM_COUNTERS; counter++)
    events +=
        ((sampled.added >> counter & 1) - (sampled.subtracted >> counter & 1)) * counts[counter];
  if (thread == starter && events < set_aside) /* it has ended */
    set_aside = 0;
  return events - (thread == starter ? set_aside : 0);
}

static void catch_up(ThreadId thread, enum sim_record_type type) {
  ULong events = events_of(thread), due = events / sampled.period;
  if (due > samples_taken[thread])
    take_samples(type, due - samples_taken[thread]);
  else
    publish(0);
  samples_taken[thread] = due; /* also when a new thread has got the place of an old one */
  latest.countdown = (Long)((due + 1) * sampled.period - events);
}

void sampling_catch_up(ThreadId thread) {
  if (ring)
    catch_up(thread, SIM_RECORD_SAMPLE);
  else
    latest.countdown = (Long)(~0ULL >> 1);
}

void sampling_note_reading(void) {
  if (!ring)
    return;
  release();
  held_until = counts_process_instructions() + HELD_INSTRUCTIONS;
  starters_events_at_reading = events_of(starter);
}

void sampling_set_ring(struct sim_ring *given, ThreadId thread) {
  if (ring && starters_events_at_reading % sampled.period + set_aside >= sampled.period)
    take_samples(SIM_RECORD_EARLIER, 1);
  if (ring)
    release();
  ring = given && given->period > 0 ? given : NULL;
  if (!ring)
    return;
  filled = ring->written;
  sampled.period = ring->period;
  sampled.wants_stacks = ring->wants_stacks;
  sampled.added = ring->added;
  sampled.subtracted = ring->subtracted;
  set_aside = 0;
  set_aside = events_of(starter = thread) % sampled.period;
  for (ThreadId other = 1; other < VG_N_THREADS; other++)
    samples_taken[other] = other == thread ? 0 : events_of(other) / sampled.period;
  catch_up(thread, SIM_RECORD_EARLIER);
}

Bool sampling_needs_registers(void) {
  return ring && sampled.wants_stacks;
}

Bool sampling_is_on(void) {
  return ring != NULL;
}

ULong sampling_most_events(ULong accesses, Bool is_branch) {
  if (!ring)
    return 0;
  if (sampled.added & 1 << SIM_INSTRUCTIONS)
    return 1;
  return sampled.added & MEMORY_COUNTERS ? accesses : is_branch;
}

static void store(struct recorder *recorder, const void *variable, IRExpr *value) {
  addStmtToIRSB(recorder->block,
                IRStmt_Store(Iend_LE, constant((ULong)variable), recorder_bind(recorder, value)));
}

static IRExpr *countdown(struct recorder *recorder) {
  return recorder_bind(recorder, IRExpr_Load(Iend_LE, Ity_I64, constant((ULong)&latest.countdown)));
}

void sampling_before(struct recorder *recorder, const VexGuestLayout *layout, Addr address,
                     ULong most) {
  store(recorder, &latest.instruction, constant(address));
  if (sampled.wants_stacks) {
    store(recorder, &latest.stack_pointer, IRExpr_Get(layout->offset_SP, Ity_I64));
    store(recorder, &latest.frame_pointer, IRExpr_Get(layout->offset_FP, Ity_I64));
  }
  store(recorder, &latest.countdown, IRExpr_Binop(Iop_Sub64, countdown(recorder), constant(most)));
}

void sampling_after(struct recorder *recorder) {
  recorder_commit(recorder);
  recorder_flush_if(
      recorder,
      recorder_bind(recorder, IRExpr_Binop(Iop_CmpLE64S, countdown(recorder), constant(0))));
}

static void note_mapping(Addr start, SizeT length, Bool readable, Bool writable, Bool is_executable,
                         ULong handle) {
  (void)readable, (void)writable, (void)handle;
  const NSegment *segment = ring && is_executable ? VG_(am_find_nsegment)(start) : NULL;
  struct sim_record *record = segment ? next_record(SIM_RECORD_MAPPING) : NULL;
  if (!record)
    return;
  const HChar *path = VG_(am_get_filename)(segment);
  record->start = start;
  record->length = length;
  record->file_offset = (ULong)segment->offset + (start - segment->start);
  VG_(strlcpy)(record->bytes, path ? path : "", sizeof record->bytes);
  publish(1);
}

/* The ring is the parent's. */
static void process_forked(ThreadId survivor) {
  (void)survivor;
  ring = NULL;
}

void sampling_init(void) {
  samples_taken = VG_(calloc)("papirts.samples", VG_N_THREADS, sizeof *samples_taken);
  VG_(track_new_mem_mmap)(note_mapping);
  VG_(atfork)(NULL, NULL, process_forked);
}
