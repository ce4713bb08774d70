/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Set-associative caches with true LRU replacement. The TLB is one whose lines are pages.
 *
 * Each way holds the time of its last use, and a table of hints says where a line was last seen. A
 * hit in any way therefore takes one short path, on which the host mispredicts nothing. */
#include "caches.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

#include "counts.h"
#include "options.h"

enum { HINTS = 4096, USUAL_LINE_SHIFT = 6, PAGE_SHIFT = 12, TLB_ENTRIES = 64, TLB_WAYS = 4 };

struct way {
  ULong tag, last_used;
};

struct cache {
  struct way *sets;
  ULong set_mask, ways;
  Int line_shift;
  enum sim_counter misses;
  const struct cache *next;
};

/* What accesses reach first. */
struct hierarchy {
  struct way *hints[HINTS];
  ULong clock;
  struct cache levels[SIM_CACHE_LEVELS];
};

static struct hierarchy data, tlb;

static void create(struct cache *cache, const struct sim_cache *shape, enum sim_counter misses) {
  ULong lines = shape->bytes / shape->line_bytes;
  cache->sets = VG_(calloc)("papirts.cache", lines, sizeof *cache->sets);
  cache->set_mask = lines / shape->ways - 1;
  cache->ways = shape->ways;
  cache->line_shift = VG_(log2_64)(shape->line_bytes);
  cache->misses = misses;
}

void caches_init(void) {
  static const struct sim_cache tlb_shape = {TLB_ENTRIES << PAGE_SHIFT, TLB_WAYS, 1 << PAGE_SHIFT};
  static struct way nowhere;
  for (UInt level = 0; level < SIM_CACHE_LEVELS && modelling(SIM_MODEL_L1 << level); level++) {
    create(&data.levels[level], &setup.caches[level], SIM_L1_MISSES + level);
    if (level > 0)
      data.levels[level - 1].next = &data.levels[level];
  }
  create(tlb.levels, &tlb_shape, SIM_TLB_MISSES);
  for (Int hint = 0; hint < HINTS; hint++)
    data.hints[hint] = tlb.hints[hint] = &nowhere;
}

/* Is the same for every byte of a line, whatever size is in the top byte, and is never 0. */
static inline ULong tag_of(ULong access, Int line_shift) {
  return access | ~0ULL << ACCESS_SIZE_SHIFT | ((1ULL << line_shift) - 1);
}

static inline ULong last_byte_of(ULong access) {
  return access + (ULong)((Long)access >> ACCESS_SIZE_SHIFT) + USUAL_ACCESS - 1;
}

/* The way that holds the line, or else the one to evict. */
static inline struct way *choose_way(const struct cache *cache, ULong tag) {
  struct way *way = cache->sets + (tag >> cache->line_shift & cache->set_mask) * cache->ways;
  struct way *oldest = way;
  ULong oldest_use = ~0ULL;
  for (const struct way *end = way + cache->ways; way < end; way++) {
    if (way->tag == tag)
      return way;
    ULong use = way->last_used;
    oldest = use < oldest_use ? way : oldest;
    oldest_use = use < oldest_use ? use : oldest_use;
  }
  return oldest;
}

/* Every miss happens here. An access that spans lines counts one miss at most in each level. */
static __attribute__((noinline)) void look_up(struct hierarchy *hierarchy, ULong access,
                                              ULong now) {
  if (access == NO_ACCESS)
    return;
  const struct cache *uncounted = hierarchy->levels;
  Int shift = uncounted->line_shift;
  ULong last = tag_of(last_byte_of(access), shift);
  for (ULong tag = tag_of(access, shift);; tag += 1ULL << shift, now++) {
    const struct cache *cache = hierarchy->levels;
    struct way *way = choose_way(cache, tag);
    hierarchy->hints[(tag >> shift) % HINTS] = way;
    for (; way->tag != tag; way = choose_way(cache, tag)) {
      *way = (struct way){tag, now};
      if (cache == uncounted) {
        counts_add(cache->misses, 1);
        uncounted = cache->next;
      }
      cache = cache->next;
      if (!cache)
        break;
    }
    way->last_used = now;
    if (tag == last)
      return;
  }
}

/* A hint leads into the set of an access's first byte. If that is sure to differ from the set of
 * any later line, finding the last byte's tag there also proves that the access spans no lines. */
static inline __attribute__((always_inline)) void replay(struct hierarchy *hierarchy,
                                                         const ULong *accesses, SizeT count,
                                                         Int shift, Bool sets_differ) {
  enum { TICKS_PER_ACCESS = 32 }; /* one for each line that it can span */
  ULong now = hierarchy->clock;
#pragma GCC unroll 4
  for (SizeT index = 0; index < count; index++) {
    ULong access = accesses[index];
    ULong tag = tag_of(last_byte_of(access), shift);
    struct way *way = hierarchy->hints[(access >> shift) % HINTS];
    now += TICKS_PER_ACCESS;
    if (LIKELY(way->tag == tag && (sets_differ || tag == tag_of(access, shift))))
      way->last_used = now;
    else
      look_up(hierarchy, access, now);
  }
  hierarchy->clock = now;
}

void caches_replay(const ULong *accesses, SizeT count) {
  const struct cache *first = data.levels;
  if (first->line_shift == USUAL_LINE_SHIFT &&
      first->set_mask >= LARGEST_ACCESS >> USUAL_LINE_SHIFT)
    replay(&data, accesses, count, USUAL_LINE_SHIFT, True);
  else if (modelling(SIM_MODEL_L1))
    replay(&data, accesses, count, first->line_shift, False);
  if (modelling(SIM_MODEL_TLB))
    replay(&tlb, accesses, count, PAGE_SHIFT, True);
}

Long caches_merge_span(void) {
  for (UInt level = 0; level < SIM_CACHE_LEVELS; level++)
    if (data.levels[level].sets && data.levels[level].set_mask == 0)
      return 0;
  return (Long)setup.caches[0].line_bytes;
}
