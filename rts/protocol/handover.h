/* How a program that is linked with papirts gets its flags from `papirts run`. The two may be of
 * different releases, so these names and this type never change. */
#ifndef PAPIRTS_HANDOVER_H
#define PAPIRTS_HANDOVER_H

/* Set by the launcher, to the path of its shared memory. */
#define LAUNCH_VARIABLE "PAPIRTS_LAUNCH"

/* Exported by the preloaded library. It stops counting there, and returns the flags, as in PAPIRTS;
 * NULL if this process is not to be counted. */
#define HANDOVER_FUNCTION "papirts_preload_hand_over"
typedef const char *handover_function(void);

/* An ELF note by which the preloaded library knows a linked program, stripped or not. */
struct linked_note {
  unsigned name_size, description_size, type;
  char name[8];
};
#define LINKED_NOTE                                                                                \
  { 8, 0, 1, "papirts" }

#endif
