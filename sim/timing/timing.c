/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Feeds the traces to the pipeline, and turns its ticks into the counters' cycles. */
#include "timing.h"

#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#include "../counts.h"
#include "../trace.h"
#include "memory.h"
#include "pages.h"
#include "pipeline.h"
#include "planner.h"

enum { ADVICE_DONT_NEED = 4, ADVICE_REMOVE = 9 };

/* Between flushes it holds the ticks that did not fill a cycle. */
static struct spending spending;

static void forget(Addr start, SizeT length) {
  pages_forget(start, length);
  pipeline_forget_lines();
}

void timing_init(void) {
  planner_init();
  pages_init();
  memory_init();
  pipeline_init();
  VG_(track_die_mem_munmap)(forget);
  VG_(track_die_mem_brk)(forget);
  VG_(track_copy_mem_remap)(pages_move);
}

void timing_note_system_call(UInt number, const UWord *arguments, UWord result) {
  if (number == __NR_mmap) /* it may replace another mapping */
    forget(result, arguments[1]);
  if (number == __NR_madvise && (arguments[2] == ADVICE_DONT_NEED || arguments[2] == ADVICE_REMOVE))
    forget(arguments[0], arguments[1]);
}

static ULong take_cycles(Ticks *ticks) {
  ULong cycles = (ULong)(*ticks / ticks_of(1));
  *ticks %= ticks_of(1);
  return cycles;
}

/* Each part is rounded by itself, so the parts add up to the whole over any stretch. */
static void count_spending(void) {
  Ticks other_ticks = spending.back_end - spending.memory;
  ULong memory = take_cycles(&spending.memory), back_end = memory + take_cycles(&other_ticks);
  spending.back_end = spending.memory + other_ticks;
  ULong front_end = take_cycles(&spending.front_end), branches = take_cycles(&spending.branches);
  counts_add(SIM_CYCLES, take_cycles(&spending.issuing) + front_end + branches + back_end);
  counts_add(SIM_STALLS_FRONTEND, front_end);
  counts_add(SIM_STALLS_BRANCH, branches);
  counts_add(SIM_STALLS_BACKEND, back_end);
  counts_add(SIM_STALLS_MEMORY, memory);
  counts_add(SIM_L1I_MISSES, spending.instruction_misses);
  counts_add(SIM_FIRST_TOUCHES, spending.first_touches);
  spending.instruction_misses = spending.first_touches = 0;
}

void timing_play(SizeT words, ThreadId thread, timing_watcher *watcher) {
  const ULong *end = trace_buffers[TRACE_TIMING] + words;
  struct history history = {.segments = trace_buffers[TRACE_TIMING],
                            .accesses = trace_buffers[TRACE_ACCESSES],
                            .mispredicted = trace_mispredicted};
  caches_take_misses(&history.cache_misses, &history.tlb_misses);
  while (history.segments < end) {
    history.segments_end = watcher ? history.segments + 1 : end;
    pipeline_play(&history, &spending);
    count_spending();
    if (watcher)
      watcher(thread, spending.culprit);
  }
}
