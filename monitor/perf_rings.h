/* The kernel's sampling events for the program, and their ring buffers: one for each CPU, since an
 * event that new threads inherit can be mapped only if it is bound to one. */
#ifndef PAPIRTS_MONITOR_PERF_RINGS_H
#define PAPIRTS_MONITOR_PERF_RINGS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SAMPLED_STACK_BYTES = 8192 };

/* Which registers a sample has, by the kernel's numbers, and their places in it. */
#if defined(__x86_64__)
#define SAMPLED_REGISTERS 0x1c0ULL
enum { FRAME_POINTER, STACK_POINTER, INSTRUCTION, REGISTER_COUNT, LINK_REGISTER = FRAME_POINTER };
#elif defined(__aarch64__)
#define SAMPLED_REGISTERS (0xfULL << 29)
enum { FRAME_POINTER, LINK_REGISTER, STACK_POINTER, INSTRUCTION, REGISTER_COUNT };
#else /* there are no call paths */
#define SAMPLED_REGISTERS 0ULL
enum { FRAME_POINTER, LINK_REGISTER, STACK_POINTER, INSTRUCTION, REGISTER_COUNT };
#endif

struct rings {
  size_t count;
  struct ring {
    int descriptor;
    struct perf_event_mmap_page *page;
    uint64_t mark; /* the head, as it was at the start of the round */
    /* Places where the ring was full: the next that the tail comes to, and the latest. Or 0. */
    uint64_t next_gap, last_gap;
  } * all;
  size_t event_count;
  int *events;        /* every descriptor */
  bool counts_losses; /* reading one gives its count, then its lost samples */
};

/* Starts sampling as the journal asks, or gives the cause and the remedy in `reason`. */
bool rings_open(struct rings *rings, char *reason);

#endif
