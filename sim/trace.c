/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands what generated code has recorded to the models. A thread stops running before any client
 * request, system call, signal or switch of threads, so the counts are exact at each of these. */
#include "trace.h"

#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"

#include "caches.h"
#include "counts.h"
#include "predictors.h"

enum { FIRST_SHADOW = 1 };

ULong trace_buffers[TRACES][TRACE_WORDS];

static void (*on_exact_counts)(ThreadId thread);

static void clear_registers(ThreadId thread) {
  static const struct trace_registers empty = {
      .cursors = {(Addr)trace_buffers[0], (Addr)trace_buffers[1], (Addr)trace_buffers[2]}};
  VG_(set_shadow_regs_area)(thread, FIRST_SHADOW, 0, sizeof empty, (const UChar *)&empty);
}

static void flush_thread(ThreadId thread) {
  struct trace_registers registers;
  VG_(get_shadow_regs_area)(thread, (UChar *)&registers, FIRST_SHADOW, 0, sizeof registers);
  clear_registers(thread);
  counts_add(SIM_INSTRUCTIONS, registers.instructions);
  counts_add(SIM_OTHER_BRANCHES, registers.other_branches);
  counts_add(SIM_L1_ACCESSES, registers.accesses);
  SizeT words[TRACES];
  for (enum trace trace = 0; trace < TRACES; trace++) {
    ULong cursor = registers.cursors[trace];
    counts_add(SIM_INSTRUCTIONS, (UShort)(cursor >> INSTRUCTIONS_SHIFT));
    counts_add(trace_rider(trace), cursor >> RIDER_SHIFT);
    words[trace] = ((UInt)cursor - (Addr)trace_buffers[trace]) / sizeof(ULong);
  }
  caches_replay(trace_buffers[TRACE_ACCESSES], words[TRACE_ACCESSES]);
  predictors_replay_conditional(trace_buffers[TRACE_CONDITIONAL], words[TRACE_CONDITIONAL]);
  predictors_replay_indirect(trace_buffers[TRACE_INDIRECT], words[TRACE_INDIRECT]);
  on_exact_counts(thread);
}

void trace_flush(void) {
  flush_thread(VG_(get_running_tid)());
}

static void thread_runs(ThreadId thread, ULong blocks_done) {
  (void)blocks_done;
  counts_thread_runs(thread);
  on_exact_counts(thread);
  clear_registers(thread);
}

static void thread_stops(ThreadId thread, ULong blocks_done) {
  (void)blocks_done;
  flush_thread(thread);
}

void trace_init(void (*listener)(ThreadId thread)) {
  on_exact_counts = listener;
  VG_(track_start_client_code)(thread_runs);
  VG_(track_stop_client_code)(thread_stops);
}
