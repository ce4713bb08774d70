/* Lets a part of the timing model run without Valgrind, on a machine with round figures. */
#ifndef TIMING_PARTS_H
#define TIMING_PARTS_H

#include "unit.h"

#include "sim/timing/ticks.h"

#include "pub_tool_mallocfree.h"

#include <string.h>

/* Never freed by the model, so they are taken from one block. */
static ULong arena[1 << 20];
static SizeT arena_used;

/* NOLINTBEGIN(misc-definitions-in-headers): each test is a program of one file. */
struct sim_setup setup;

void *VG_(calloc)(const HChar *purpose, SizeT count, SizeT size) {
  (void)purpose;
  ULong *memory = arena + arena_used;
  arena_used += (count * size + sizeof *arena - 1) / sizeof *arena;
  assert_true(arena_used <= sizeof arena / sizeof *arena);
  return memset(memory, 0, count * size);
}
/* NOLINTEND(misc-definitions-in-headers) */

#define BASE 0x7f1234000000ULL

/* With a width of 1, a tick is a cycle. */
static inline void start_machine(ULong width) {
  arena_used = 0;
  setup = (struct sim_setup){.caches = {{32 << 10, 8, 64}, {1 << 20, 16, 64}, {8 << 20, 16, 64}},
                             .machine = SIM_GENERIC_MACHINE};
  setup.machine.width = width;
  setup.machine.window = 256;
  setup.machine.l1_latency = 4;
  setup.machine.l2_latency = 14;
  setup.machine.llc_latency = 50;
  setup.machine.memory_latency = 300;
  setup.machine.memory_line_cycles = 8;
  setup.machine.page_start_cycles = 240;
  setup.machine.misses_in_flight = 10;
  setup.machine.tlb2_latency = 7;
  setup.machine.walk_latency = 100;
  setup.machine.misprediction_cycles = 16;
}

#endif
