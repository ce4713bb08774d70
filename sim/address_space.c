/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind places mappings in the first 128 GiB, of which the upper half is meant for itself, and
 * lists them in a table of 30,000. It calls all other addresses reserved, but lets the program map
 * there. So what does not fit goes there, at addresses that are the same in every run. */
#include "address_space.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#include "core.h"

#define GIB (1UL << 30)
#define PROGRAMS_HALF_END (64 * GIB)
/* Above the heaps that runtimes place by hints, and below what the kernel places. */
#define OVERFLOW_START (16384 * GIB)
#define OVERFLOW_END (81920 * GIB)

enum { CROWDED_TABLE = 20000, LARGEST_GUARD = 64 << 10 };

/* Whether the system call in progress is an mmap with MAP_32BIT. */
static Bool wants_low_address;

void address_space_note_call(UInt number, const UWord *arguments) {
  wants_low_address = number == __NR_mmap && arguments[3] & VKI_MAP_32BIT;
}

/* The first unused stretch of reserved addresses, or 0. */
static Addr find_room(Addr start, Addr end, SizeT length) {
  while (start < end && length <= end - start) {
    const NSegment *segment = VG_(am_find_nsegment)(start);
    if (!segment)
      return 0;
    if (segment->kind == SkResvn && segment->smode == SmFixed && length - 1 <= segment->end - start)
      return start;
    start = segment->end + 1;
  }
  return 0;
}

/* Improves on the core's advice for a mapping that may go anywhere. */
static Addr place(Addr hint, SizeT length, Addr advice, Bool *found) {
  Addr limit = wants_low_address ? 2 * GIB : PROGRAMS_HALF_END;
  if (length == 0 ||
      (*found && (advice + length < limit || (advice == hint && !wants_low_address))))
    return advice;
  Addr room = wants_low_address ? find_room(GIB, limit, length)
                                : find_room(OVERFLOW_START, OVERFLOW_END, length);
  *found = *found || room;
  return room ? room : advice;
}

/* Mirrors the core's. */
struct map_request {
  enum { AT_FIXED_ADDRESS } kind;
  Addr start, length;
};

Addr core_advice(const struct map_request *request, Bool for_program, Bool *found)
    ORIGINAL(vgPlain_am_get_advisory);
Addr advise(const struct map_request *request, Bool for_program, Bool *found)
    REPLACES(vgPlain_am_get_advisory);
Addr advise(const struct map_request *request, Bool for_program, Bool *found) {
  Addr advice = core_advice(request, for_program, found);
  return for_program && request->kind != AT_FIXED_ADDRESS
             ? place(request->start, request->length, advice, found)
             : advice;
}

/* The same for mremap. Here any start but 0 is fixed. */
Addr core_simple_advice(Addr start, SizeT length, Bool *found)
    ORIGINAL(vgPlain_am_get_advisory_client_simple);
Addr advise_simply(Addr start, SizeT length, Bool *found)
    REPLACES(vgPlain_am_get_advisory_client_simple);
Addr advise_simply(Addr start, SizeT length, Bool *found) {
  Addr advice = core_simple_advice(start, length, found);
  return start == 0 ? place(0, length, advice, found) : advice;
}

/* The table is an array, whose first and last entries are reservations. */
static Bool table_is_crowded(void) {
  const NSegment *first = VG_(am_find_nsegment)(0), *last = VG_(am_find_nsegment)(~(Addr)0);
  return first && last && last - first > CROWDED_TABLE;
}

/* A guard page between the stacks of two fibers takes two entries. Once the table is crowded, such
 * pages are left out of it. The kernel still enforces them. Returns whether code was affected. */
Bool core_note_protection(Addr start, SizeT length, UInt protection)
    ORIGINAL(vgPlain_am_notify_mprotect);
Bool note_protection(Addr start, SizeT length, UInt protection)
    REPLACES(vgPlain_am_notify_mprotect);
Bool note_protection(Addr start, SizeT length, UInt protection) {
  if (protection == VKI_PROT_NONE && length <= LARGEST_GUARD && table_is_crowded()) {
    const NSegment *segment = VG_(am_find_nsegment)(start);
    if (segment && segment->kind == SkAnonC && !segment->hasX && start + length - 1 <= segment->end)
      return False;
  }
  return core_note_protection(start, length, protection);
}
