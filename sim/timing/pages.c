/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A bit for each page, in a table of two levels. */
#include "pages.h"

#include "pub_tool_mallocfree.h"

enum { ADDRESS_BITS = 47, PART_SHIFT = 32, WORD_BITS = 64 };
enum { PARTS = 1 << (ADDRESS_BITS - PART_SHIFT), PAGES_PER_PART = 1 << (PART_SHIFT - PAGE_SHIFT) };

static ULong **parts;

void pages_init(void) {
  parts = VG_(calloc)("papirts.pages", PARTS, sizeof *parts);
}

static ULong *word_of(ULong page) {
  return &parts[page / PAGES_PER_PART][page % PAGES_PER_PART / WORD_BITS];
}

static ULong bit_of(ULong page) {
  return 1ULL << page % WORD_BITS;
}

Bool pages_touch(Addr address) {
  ULong page = address >> PAGE_SHIFT, part = page / PAGES_PER_PART;
  if (part >= PARTS)
    return False;
  if (!parts[part])
    parts[part] = VG_(calloc)("papirts.pages", PAGES_PER_PART / WORD_BITS, sizeof **parts);
  Bool is_first = !(*word_of(page) & bit_of(page));
  *word_of(page) |= bit_of(page);
  return is_first;
}

/* A runtime may reserve terabytes, so empty stretches are stepped over. Returns `end` for none. */
static ULong next_touched(ULong page, ULong end) {
  while (page < end && page / PAGES_PER_PART < PARTS) {
    if (!parts[page / PAGES_PER_PART])
      page += PAGES_PER_PART - page % PAGES_PER_PART;
    else if (*word_of(page) == 0)
      page += WORD_BITS - page % WORD_BITS;
    else if (*word_of(page) & bit_of(page))
      return page;
    else
      page++;
  }
  return end;
}

static ULong page_after(Addr start, SizeT length) {
  return (start + length + (1 << PAGE_SHIFT) - 1) >> PAGE_SHIFT;
}

void pages_forget(Addr start, SizeT length) {
  ULong end = page_after(start, length);
  for (ULong page = start >> PAGE_SHIFT; (page = next_touched(page, end)) < end; page++)
    *word_of(page) &= ~bit_of(page);
}

void pages_move(Addr from, Addr to, SizeT length) {
  ULong end = page_after(from, length);
  pages_forget(to, length);
  for (ULong page = from >> PAGE_SHIFT; (page = next_touched(page, end)) < end; page++)
    pages_touch((page << PAGE_SHIFT) - from + to);
  pages_forget(from, length);
}
