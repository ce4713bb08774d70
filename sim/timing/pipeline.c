/* SPDX-License-Identifier: GPL-2.0-or-later */
/* There are two clocks. `now` is when the next instruction is issued; it stops only when the window
 * is full, long after the instruction that is to blame. `charged` is what the counters have been
 * told. It moves on as soon as a segment is known to finish late, so that a stall goes to the code,
 * the phase and the region that caused it. The two are never more than a window's work apart. */
#include "pipeline.h"

#include "fetch.h"
#include "memory.h"
#include "pages.h"
#include "prefetch.h"
#include "window.h"

enum {
  RECENT_LINES = 1024,
  RECENT_STORES = 1024,
  WINDOW_PER_STORE = 4,         /* the store buffer is this much shorter than the window */
  FAILED_FORWARDING_CYCLES = 11 /* for a load that is wider than the store before it */
};

#define ADDRESS_MASK ((1ULL << ACCESS_SIZE_SHIFT) - 1)

static struct {
  Ticks now, charged;
  Ticks load_latency, failed_forwarding;
  Ticks cells[CELLS];
  struct front_end front;
  /* A line that is here has had its page touched. It may still be on its way. */
  struct recent_line {
    ULong line;
    Ticks arrives;
  } lines[RECENT_LINES];
  struct recent_store {
    ULong address_and_size;
    Ticks ready;
  } stores[RECENT_STORES];
  struct window window, store_buffer;
} core;

/* The segment that is being played. */
struct run {
  struct history *history;
  struct spending *spending;
  ULong next_miss; /* the word of the first miss that is left, in either list */
  Ticks longest_miss;
};

void pipeline_init(void) {
  core.load_latency = ticks_of(setup.machine.l1_latency);
  core.failed_forwarding = ticks_of(FAILED_FORWARDING_CYCLES);
  fetch_init(&core.front);
  window_init(&core.window, setup.machine.window);
  window_init(&core.store_buffer, setup.machine.window / WINDOW_PER_STORE);
}

void pipeline_forget_lines(void) {
  for (Int index = 0; index < RECENT_LINES; index++)
    core.lines[index].line = 0;
}

static ALWAYS_INLINE Ticks evaluate(const struct formula *formula, Ticks start) {
  return later(later(core.cells[formula->cells[0]] + formula->delays[0],
                     core.cells[formula->cells[1]] + formula->delays[1]),
               start + formula->earliest);
}

static ALWAYS_INLINE struct recent_line *place_of_line(Addr address) {
  return &core.lines[(address >> LINE_SHIFT) % RECENT_LINES];
}

static __attribute__((noinline)) void meet_line(struct run *run, Addr instruction, Addr address) {
  *place_of_line(address) = (struct recent_line){address >> LINE_SHIFT, 0};
  if (!pages_touch(address))
    return;
  run->spending->first_touches++;
  run->spending->culprit = instruction;
  memory_note_cleared(address);
}

static void delay_line(struct run *run, const struct memory_request *request, Ticks arrives) {
  struct recent_line *line = place_of_line(request->address);
  line->arrives = later(line->arrives, arrives);
  if (arrives - request->started > run->longest_miss) {
    run->longest_miss = arrives - request->started;
    run->spending->culprit = request->instruction;
  }
}

/* Sends for the lines that a run of accesses misses, at the first of them. */
static __attribute__((noinline)) void take_misses(struct run *run, const struct segment *segment,
                                                  const struct operation *operation, Addr address,
                                                  Ticks started) {
  struct history *history = run->history;
  ULong end = history->access_word + operation->words_end;
  struct memory_request request = {segment->start + operation->code_offset, address, core.now,
                                   operation->kind == OPERATION_STORE ? core.now : started};
  Ticks translated = request.started;
  for (; history->tlb_misses->word < end; history->tlb_misses++) {
    request.address = history->tlb_misses->address;
    translated = later(translated, memory_translate(&request));
  }
  request.address = address;
  Ticks last = translated + core.load_latency;
  if (translated > request.started)
    delay_line(run, &request, last);
  request.started = translated;
  for (; history->cache_misses->word < end; history->cache_misses++) {
    Addr missed = history->cache_misses->address;
    request.address = missed >> LINE_SHIFT == address >> LINE_SHIFT ? address : missed;
    if (place_of_line(missed)->line != missed >> LINE_SHIFT)
      meet_line(run, request.instruction, missed);
    Ticks arrives = memory_fetch(&request, history->cache_misses->depth);
    delay_line(run, &request, arrives);
    last = later(last, arrives);
  }
  if (operation->kind == OPERATION_STORE)
    window_block(&core.store_buffer, last);
  run->next_miss = VG_MIN(history->cache_misses->word, history->tlb_misses->word);
}

/* Returns when a load has its data, or when a store has. */
static ALWAYS_INLINE Ticks access(struct run *run, const struct segment *segment,
                                  const struct operation *operation, ULong first_word,
                                  Ticks inputs) {
  Addr address = (run->history->accesses[first_word + operation->word] & ADDRESS_MASK) +
                 (ULong)operation->displacement;
  const struct recent_line *line = place_of_line(address);
  if (UNLIKELY(line->line != address >> LINE_SHIFT))
    meet_line(run, segment->start + operation->code_offset, address);
  if (UNLIKELY(run->next_miss < first_word + operation->words_end))
    take_misses(run, segment, operation, address, inputs);
  struct recent_store *store = &core.stores[address / 4 % RECENT_STORES];
  ULong key = address << 8 | operation->bytes;
  if (operation->kind == OPERATION_STORE) {
    *store = (struct recent_store){key, inputs + core.load_latency};
    return inputs;
  }
  /* Without a branch, which the real CPU would often mispredict. */
  Ticks same_place = -(Ticks)((store->address_and_size ^ key) >> 8 == 0);
  Ticks too_wide = -(Ticks)(store->address_and_size < key);
  Ticks forwarded = store->ready + (too_wide & core.failed_forwarding);
  return later(inputs + core.load_latency,
               later(forwarded & same_place, line->arrives & ~same_place));
}

/* Returns when the last of them is done. */
static ALWAYS_INLINE Ticks run_operations(struct run *run, const struct segment *segment,
                                          const ULong *prefetched, Ticks start) {
  Ticks done = 0;
  ULong first_word = run->history->access_word;
  const struct operation *end = segment->operations + segment->operation_count;
  for (const struct operation *operation = segment->operations; operation < end; operation++) {
    Ticks time = evaluate(&operation->inputs, start);
    if (LIKELY(operation->kind <= OPERATION_STORE))
      time = access(run, segment, operation, first_word, time);
    else if (UNLIKELY(operation->kind == OPERATION_PREFETCH))
      prefetch_by_program(prefetched[operation->word], time);
    core.cells[operation->result] = time;
    done = later(done, time);
  }
  run->history->access_word = first_word + segment->access_words;
  return done;
}

static ALWAYS_INLINE Ticks write_registers(const struct segment *segment, Ticks start, Ticks done) {
  const struct register_write *end = segment->writes + segment->write_count;
  for (const struct register_write *write = segment->writes; write < end; write++) {
    Ticks time = evaluate(&write->value, start);
    core.cells[write->cell] = time;
    done = later(done, time);
  }
  return done;
}

/* A segment nearly always has one branch at most, and the first needs no test. */
static ALWAYS_INLINE Long take_mispredictions(const UChar **missed, UInt branches) {
  Long count = (*missed)[0] & (branches > 0);
  for (UInt branch = 1; UNLIKELY(branch < branches); branch++)
    count += (*missed)[branch];
  *missed += branches;
  return count;
}

/* Returns when the segment's first instruction is issued. */
static ALWAYS_INLINE Ticks issue(const struct segment *segment, struct spending *spending) {
  Ticks now = window_enter(&core.window, segment->instructions, core.now);
  now = window_enter(&core.store_buffer, segment->stores, now);
  if (UNLIKELY(now > core.charged)) { /* only stores hold up the issue without being charged */
    spending->back_end += now - core.charged;
    spending->memory += now - core.charged;
    core.charged = now;
  }
  Ticks starved = later(fetch_segment(&core.front, segment, now) - now, 0);
  spending->front_end += starved;
  spending->issuing += segment->instructions;
  spending->back_end += segment->busy_ticks;
  core.charged += starved + segment->instructions + segment->busy_ticks;
  core.now = now + starved;
  return core.now;
}

static ALWAYS_INLINE void play_segment(struct run *run, const struct segment *segment,
                                       const ULong *prefetched) {
  struct history *history = run->history;
  struct spending *spending = run->spending;
  run->longest_miss = 0;
  Ticks start = issue(segment, spending);
  Ticks done = run_operations(run, segment, prefetched, start);
  Long mispredictions = take_mispredictions(&history->mispredicted, segment->branch_words);
  Ticks decided = UNLIKELY(mispredictions > 0) ? evaluate(&segment->branch, start) : 0;
  done = write_registers(segment, start, later(done, decided));
  core.now = start + segment->instructions + segment->busy_ticks;
  if (done > core.now + core.window.length)
    window_block(&core.window, done);
  Ticks stalled = later(done - core.charged, 0);
  core.charged += stalled;
  spending->back_end += stalled;
  spending->memory += lesser(stalled, run->longest_miss);
  if (UNLIKELY(mispredictions > 0)) {
    Ticks penalty = mispredictions * ticks_of(setup.machine.misprediction_cycles);
    core.now = later(core.now, decided) + penalty;
    core.charged += penalty;
    spending->branches += penalty;
    fetch_restart(&core.front, core.now);
  }
}

void pipeline_play(struct history *history, struct spending *spending) {
  struct run run = {history, spending,
                    VG_MIN(history->cache_misses->word, history->tlb_misses->word), 0};
  const ULong *word = history->segments, *end = history->segments_end;
  while (word < end) {
    const struct segment *segment = (const struct segment *)*word;
    spending->culprit = segment->start;
    play_segment(&run, segment, word + 1);
    word += 1 + segment->prefetch_words;
  }
  history->segments = word;
  spending->instruction_misses += core.front.misses;
  core.front.misses = 0;
}
