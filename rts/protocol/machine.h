/* The machine that the simulator's timing model stands for, as whole numbers. The sizes of its data
 * caches are beside it, in struct sim_setup. The simulator has no libc, so this file includes
 * nothing. */
#ifndef PAPIRTS_PROTOCOL_MACHINE_H
#define PAPIRTS_PROTOCOL_MACHINE_H

/* ROW(name, generic value, least, most, meaning). A row is a field of the struct, an option of the
 * simulator (--machine-NAME=VALUE), a line of a machine file and a key of the report. A latency is
 * the whole time of a dependent load that the level serves, and not what it adds to the one above.
 * Any value in the range can come: the model rounds it if it needs a power of two. */
#define SIM_MACHINE_ROWS(ROW)                                                                      \
  ROW(clock_mhz, 3000, 200, 10000, "the core's clock, in MHz")                                     \
  ROW(width, 4, 1, 16, "instructions in a cycle, at most")                                         \
  ROW(window, 256, 16, 1024, "instructions in flight, at most")                                    \
  ROW(l1_latency, 4, 1, 20, "cycles for a load from the first level")                              \
  ROW(l2_latency, 14, 2, 100, "from the second level")                                             \
  ROW(llc_latency, 50, 4, 500, "from the last level")                                              \
  ROW(llc_keep_cycles, 0, 0, 1000000000,                                                           \
      "until neighbours evict an unused line there; 0 for never")                                  \
  ROW(memory_latency, 300, 20, 3000, "from memory")                                                \
  ROW(memory_line_cycles, 8, 1, 200, "cycles for each line of a stream from memory")               \
  ROW(page_start_cycles, 200, 0, 5000, "cycles that such a stream loses at each new page")         \
  ROW(misses_in_flight, 12, 1, 64, "loads that can wait for memory at once")                       \
  ROW(tlb1_entries, 64, 8, 1024, "pages in the first-level data TLB")                              \
  ROW(tlb2_entries, 2048, 64, 16384, "pages in the second level")                                  \
  ROW(tlb2_latency, 7, 1, 100, "cycles that a hit in the second level adds")                       \
  ROW(walk_latency, 60, 2, 2000, "cycles that a page walk adds")                                   \
  ROW(l1i_bytes, 32768, 4096, 1048576, "the instruction cache")                                    \
  ROW(misprediction_cycles, 16, 2, 100, "cycles lost to a mispredicted branch")

#define SIM_MACHINE_FIELD(name, generic, least, most, meaning) unsigned long long name;
struct sim_machine {
  SIM_MACHINE_ROWS(SIM_MACHINE_FIELD)
};

/* The initialiser of the machine called `generic`. */
#define SIM_MACHINE_GENERIC_VALUE(name, generic, least, most, meaning) generic,
#define SIM_GENERIC_MACHINE                                                                        \
  { SIM_MACHINE_ROWS(SIM_MACHINE_GENERIC_VALUE) }

enum { SIM_MACHINE_PARAMETERS = sizeof(struct sim_machine) / sizeof(unsigned long long) };

struct sim_parameter {
  const char *name, *meaning;
  unsigned long long least, most, offset;
};

#define SIM_MACHINE_PARAMETER(name, generic, least, most, meaning)                                 \
  {#name, meaning, least, most, __builtin_offsetof(struct sim_machine, name)},

/* The row at `index`, which is below SIM_MACHINE_PARAMETERS. */
static inline const struct sim_parameter *sim_parameter(int index) {
  static const struct sim_parameter rows[] = {SIM_MACHINE_ROWS(SIM_MACHINE_PARAMETER)};
  return &rows[index];
}

static inline unsigned long long sim_machine_get(const struct sim_machine *machine, int index) {
  return *(const unsigned long long *)((const char *)machine + sim_parameter(index)->offset);
}

static inline void sim_machine_set(struct sim_machine *machine, int index,
                                   unsigned long long value) {
  *(unsigned long long *)((char *)machine + sim_parameter(index)->offset) = value;
}

#endif
