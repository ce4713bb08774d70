/* Named regions, of one thread and of the whole process. */
#include "regions.h"

#include "readings.h"
#include "sample/journaling.h"
#include "threads.h"

#include <string.h>

static void fault(struct ledger *ledger, const char *name, const char *what) {
  if (ledger->region_faults++ == 0)
    TEXT_SET(ledger->first_region_fault, "region \"%.80s\" %s", name ? name : "", what);
}

static struct region *find(struct ledger *ledger, const char *name) {
  for (unsigned i = 0, count = ledger->region_count; name && i < count; i++)
    if (strcmp(ledger->regions[i].name, name) == 0)
      return &ledger->regions[i];
  return NULL;
}

static struct region *find_or_add(struct ledger *ledger, const char *name, bool whole_process) {
  if (!name || !name[0] || strnlen(name, REGION_NAME_SIZE) == REGION_NAME_SIZE) {
    fault(ledger, name, "was ignored: a name has 1 to 63 bytes");
    return NULL;
  }
  struct region *region = find(ledger, name);
  if (!region) {
    struct table_lock lock;
    lock_table(&lock);
    region = find(ledger, name);
    if (!region && ledger->region_count < MAX_REGIONS) {
      region = &ledger->regions[ledger->region_count];
      TEXT_SET(region->name, "%s", name);
      if (ledger->journal)
        TEXT_SET(ledger->journal->region_names[ledger->region_count], "%s", name);
      region->whole_process = whole_process;
      for (size_t cell = 0; cell < (size_t)THREAD_PHASES * ledger->plan.slot_count; cell++)
        region->cells[cell] = 0; /* so that no page fault of ours falls inside the region */
      ledger->region_count++;
    }
    unlock_table(&lock);
  }
  if (!region)
    fault(ledger, name, "was ignored: a run has at most 256 names");
  else if (region->whole_process != whole_process)
    fault(ledger, name, "was ignored: that name is in use both for a thread and for the process");
  return region && region->whole_process == whole_process ? region : NULL;
}

static void add_rows(const struct ledger *ledger, struct region *region, const uint64_t *rows,
                     int sign) {
  for (size_t cell = 0; cell < (size_t)THREAD_PHASES * ledger->plan.slot_count; cell++)
    if (rows[cell] != 0)
      region->cells[cell] += (uint64_t)sign * rows[cell];
}

static uint64_t *cleared(const struct ledger *ledger, uint64_t *rows) {
  return memset(rows, 0, (size_t)THREAD_PHASES * ledger->plan.slot_count * sizeof *rows);
}

static void add_thread(struct ledger *ledger, struct thread_record *record, enum freshness now,
                       struct region *region, int sign) {
  uint64_t rows[THREAD_PHASES * MAX_SLOTS];
  ledger_add_running(ledger, record, now, cleared(ledger, rows));
  add_rows(ledger, region, rows, sign);
  if (ledger->journal)
    journal_region(ledger, region, record, sign < 0 ? ENTRY_REGION_BEGIN : ENTRY_REGION_END, rows);
}

/* The innermost place of a region among the first `depth` that are open, or -1. A region inside
 * itself is counted once. */
static int place_of(const struct thread_record *record, ptrdiff_t number, unsigned depth) {
  int place = (int)depth - 1;
  while (place >= 0 && record->open_regions[place] != number)
    place--;
  return place;
}

static __attribute__((noinline)) void begin_on_thread(struct ledger *ledger, const char *name) {
  struct region *region = find_or_add(ledger, name, false);
  struct thread_record *record = region ? hold_record(ledger) : NULL;
  if (!record)
    return;
  ptrdiff_t number = region - ledger->regions;
  if (record->region_depth == MAX_REGION_DEPTH) {
    record->regions_too_deep++;
    fault(ledger, name, "was ignored: a thread can be 64 regions deep");
  } else {
    if (!record->paused && place_of(record, number, record->region_depth) < 0)
      add_thread(ledger, record, READ_OWN, region, -1);
    record->open_regions[record->region_depth++] = (uint16_t)number;
  }
  release_record(record);
}

static void leave(struct ledger *ledger, struct thread_record *record, unsigned place,
                  enum freshness now) {
  uint16_t *open = record->open_regions, number = open[place];
  memmove(&open[place], &open[place + 1], (--record->region_depth - place) * sizeof *open);
  if (record->paused)
    return;
  if (place_of(record, number, record->region_depth) < 0)
    add_thread(ledger, record, now, &ledger->regions[number], 1);
  ledger->regions[number].entries++;
}

static __attribute__((noinline)) void end_on_thread(struct ledger *ledger, const char *name) {
  struct region *region = find(ledger, name);
  struct thread_record *record = hold_record(ledger);
  if (!record)
    return;
  int place = region ? place_of(record, region - ledger->regions, record->region_depth) : -1;
  if (record->regions_too_deep > 0) {
    record->regions_too_deep--;
  } else if (place < 0) {
    fault(ledger, name, "was ended on a thread that was not in it");
  } else {
    if ((unsigned)place != record->region_depth - 1)
      fault(ledger, name, "was ended before a region inside it");
    leave(ledger, record, (unsigned)place, READ_OWN);
  }
  release_record(record);
}

void papirts_region_begin(const char *name) {
  struct ledger *ledger = active_ledger;
  if (ledger)
    begin_on_thread(ledger, name);
}

void papirts_region_end(const char *name) {
  struct ledger *ledger = active_ledger;
  if (ledger)
    end_on_thread(ledger, name);
}

/* `step` is 1 to begin, and -1 to end. */
static __attribute__((noinline)) void step_on_process(struct ledger *ledger, const char *name,
                                                      int step) {
  struct region *region = step > 0 ? find_or_add(ledger, name, true) : find(ledger, name);
  papirts_thread_begin();
  struct table_lock lock;
  bool counting = lock_table(&lock);
  if (counting && step < 0 && (!region || region->open == 0)) {
    fault(ledger, name, "was ended though it had not begun");
  } else if (counting && region) {
    region->open += (unsigned)step;
    region->entries += step < 0 && !ledger->paused;
    if (region->open == (step > 0) && !ledger->paused) {
      uint64_t rows[THREAD_PHASES * MAX_SLOTS];
      if (!add_running_process(ledger, cleared(ledger, rows)))
        fault(ledger, name, "is inexact: a thread was stopped, and could not be read");
      add_rows(ledger, region, rows, -step);
      if (ledger->journal)
        journal_region(ledger, region, NULL, step > 0 ? ENTRY_REGION_BEGIN : ENTRY_REGION_END,
                       rows);
    }
  }
  unlock_table(&lock);
}

void papirts_process_region_begin(const char *name) {
  struct ledger *ledger = active_ledger;
  if (ledger)
    step_on_process(ledger, name, 1);
}

void papirts_process_region_end(const char *name) {
  struct ledger *ledger = active_ledger;
  if (ledger)
    step_on_process(ledger, name, -1);
}

void regions_suspend_thread(struct ledger *ledger, struct thread_record *record, int sign) {
  for (unsigned place = 0; place < record->region_depth; place++)
    if (place_of(record, record->open_regions[place], place) < 0)
      add_thread(ledger, record, AS_CHARGED, &ledger->regions[record->open_regions[place]], sign);
}

void regions_suspend_process(struct ledger *ledger, int sign) {
  for (struct region *region = ledger->regions; region < ledger->regions + ledger->region_count;
       region++) {
    if (region->open == 0)
      continue;
    uint64_t rows[THREAD_PHASES * MAX_SLOTS];
    cleared(ledger, rows);
    for (size_t i = 0; i < ledger->record_count; i++)
      ledger_add_running(ledger, &ledger->records[i], AS_CHARGED, rows);
    add_rows(ledger, region, rows, sign);
    if (ledger->journal)
      journal_region(ledger, region, NULL, sign < 0 ? ENTRY_REGION_BEGIN : ENTRY_REGION_END, rows);
  }
}

void regions_leave_all(struct ledger *ledger, struct thread_record *record) {
  record->regions_too_deep = 0;
  while (record->region_depth > 0) {
    unsigned place = record->region_depth - 1;
    fault(ledger, ledger->regions[record->open_regions[place]].name,
          "was never ended, so it lasts to the end of its thread");
    leave(ledger, record, place, AS_CHARGED);
  }
}

void regions_leave_everywhere(struct ledger *ledger) {
  for (size_t i = 0; i < ledger->record_count; i++)
    regions_leave_all(ledger, &ledger->records[i]);
  if (!ledger->paused)
    regions_suspend_process(ledger, 1);
  for (struct region *region = ledger->regions; region < ledger->regions + ledger->region_count;
       region++) {
    if (region->open > 0)
      fault(ledger, region->name, "was never ended, so it lasts to the end of the run");
    region->entries += region->open;
    region->open = 0;
  }
}
