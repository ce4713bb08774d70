/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Set-associative caches with true LRU replacement. The TLB is one whose lines are pages. */
#include "caches.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

#include "counts.h"
#include "options.h"

struct cache {
  ULong *lines; /* set by set, the most recently used first; 0 is page zero, never mapped */
  ULong set_mask, ways;
  Int line_shift;
  enum sim_counter misses;
  struct cache *next;
};

static struct cache levels[SIM_CACHE_LEVELS], tlb;

static void create(struct cache *cache, const struct sim_cache *shape, enum sim_counter misses) {
  ULong lines = shape->bytes / shape->line_bytes;
  cache->lines = VG_(calloc)("papirts.cache", lines, sizeof *cache->lines);
  cache->set_mask = lines / shape->ways - 1;
  cache->ways = shape->ways;
  cache->line_shift = VG_(log2_64)(shape->line_bytes);
  cache->misses = misses;
}

void caches_init(void) {
  static const struct sim_cache tlb_shape = {64ULL * 4096, 4, 4096};
  for (UInt level = 0; level < SIM_CACHE_LEVELS && modelling(SIM_MODEL_L1 << level); level++) {
    create(&levels[level], &setup.caches[level], SIM_L1_MISSES + level);
    if (level > 0)
      levels[level - 1].next = &levels[level];
  }
  if (modelling(SIM_MODEL_TLB))
    create(&tlb, &tlb_shape, SIM_TLB_MISSES);
}

static Bool misses_line(const struct cache *cache, ULong line) {
  ULong *set = cache->lines + (line & cache->set_mask) * cache->ways;
  ULong moving = line;
  for (ULong way = 0; way < cache->ways; way++) {
    ULong found = set[way];
    set[way] = moving;
    if (found == line)
      return False;
    moving = found;
  }
  return True;
}

static void replay(const struct cache *top, const ULong *accesses, SizeT count) {
  for (SizeT index = 0; index < count; index++) {
    ULong address = accesses[index] & ((1ULL << ACCESS_SIZE_SHIFT) - 1);
    ULong last = (address + (accesses[index] >> ACCESS_SIZE_SHIFT)) >> top->line_shift;
    Int deepest = 0;
    for (ULong line = address >> top->line_shift; line <= last; line++) {
      Int depth = 0;
      for (const struct cache *cache = top; cache && misses_line(cache, line); cache = cache->next)
        if (++depth > deepest) {
          deepest = depth;
          counts_add(cache->misses, 1);
        }
    }
  }
}

void caches_replay(const ULong *accesses, SizeT count) {
  if (modelling(SIM_MODEL_L1))
    replay(levels, accesses, count);
  if (modelling(SIM_MODEL_TLB))
    replay(&tlb, accesses, count);
}

Long caches_merge_span(void) {
  for (UInt level = 0; level < SIM_CACHE_LEVELS; level++)
    if (levels[level].lines && levels[level].set_mask == 0)
      return 0;
  return (Long)setup.caches[0].line_bytes;
}
