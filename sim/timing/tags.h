/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A set-associative table that tells only whether it has seen a key lately. Each set is kept in
 * order of use, so the commonest hit is one comparison. */
#ifndef SIM_TIMING_TAGS_H
#define SIM_TIMING_TAGS_H

#include "pub_tool_basics.h"

#include "pub_tool_mallocfree.h"

enum { TAG_WAYS = 8 };

struct tags {
  ULong *keys; /* 0 in an empty way */
  ULong set_mask, ways;
};

/* The sets are a power of two. What is left of `entries` goes into further ways. */
static inline struct tags tags_create(ULong entries) {
  ULong sets = 1;
  while (2 * sets * TAG_WAYS <= entries)
    sets *= 2;
  return (struct tags){VG_(calloc)("papirts.tags", entries, sizeof(ULong)), sets - 1,
                       entries / sets};
}

/* Whether the key was there. It is there afterwards. */
static inline Bool tags_use(const struct tags *tags, ULong key) {
  ULong *set = tags->keys + (key & tags->set_mask) * tags->ways;
  if (LIKELY(set[0] == key))
    return True;
  ULong moved = key;
  for (ULong way = 0; way < tags->ways; way++) {
    ULong held = set[way];
    set[way] = moved;
    if (held == key)
      return True;
    moved = held;
  }
  return False;
}

#endif
