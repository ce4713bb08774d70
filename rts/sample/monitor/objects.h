/* The code that the program has mapped, and places in it that outlast its unloading. */
#ifndef PAPIRTS_MONITOR_OBJECTS_H
#define PAPIRTS_MONITOR_OBJECTS_H

#include "sample/monitor/monitor.h"

#include <elfutils/libdwfl.h>

struct object {
  char *path;
  const char *name; /* without its folder */
  ino_t inode;
  int descriptor; /* kept open, since the file may be replaced; -1 if it is no ELF file */
  Elf *elf;
  Dwarf_CFI *frame_rules; /* .eh_frame, or NULL */
  void *places;
  struct symbols *symbols; /* read when first needed */
};

struct place {
  uint64_t address; /* as in the object's own tables */
  struct object *object;
  bool has_frame_rule; /* which code from GHC or a JIT has not */
  uint64_t samples[PHASE_COUNT];
  struct function *function; /* once it is named */
};

/* Executable memory. It replaces whatever was mapped there. */
void objects_map(uint64_t start, uint64_t length, uint64_t file_offset, const char *path);

/* Calls objects_map for what the program has mapped now. */
void objects_read_maps(void);

/* In the present mappings. The same place is always the same pointer. */
struct place *objects_place(uint64_t address);

/* One that stands for no address, such as "[kernel]". */
struct place *objects_named_place(const char *name);

/* Calls `visit` for each mapped ELF file, and returns a number that changes with them. */
uint64_t objects_visit(void (*visit)(const struct object *object, uint64_t bias));

#endif
