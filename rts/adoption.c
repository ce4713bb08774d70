/* Finds threads in /proc, and keeps the rules that map their names to phases. */
#include "adoption.h"

#include "sample/journaling.h"
#include "threads.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { THREAD_NAME_SIZE = 32 };

static void read_name(int tid, char *name) {
  char path[64];
  TEXT_SET(path, "/proc/self/task/%d/comm", tid);
  read_small_file(path, name, THREAD_NAME_SIZE);
}

static void assign_phase(struct thread_record *record, papirts_phase phase) {
  if (record->has_switched)
    return;
  record->accounts.entries[record->phase] -= record->phase != PAPIRTS_PHASE_GC;
  record->accounts.entries[phase] += phase != PAPIRTS_PHASE_GC;
  record->phase = phase;
}

void adoption_apply_rules(const struct ledger *ledger, struct thread_record *record) {
  char name[THREAD_NAME_SIZE];
  if (ledger->name_rule_count == 0 || record->has_switched || record->use == RECORD_FREE)
    return;
  read_name(record->counters.tid, name);
  for (size_t i = 0; i < ledger->name_rule_count; i++)
    if (starts_with(name, ledger->name_rules[i].prefix))
      assign_phase(record, ledger->name_rules[i].phase);
}

static void remember(struct ledger *ledger, const char *prefix, papirts_phase phase) {
  struct name_rule *rule = ledger->name_rules, *end = rule + ledger->name_rule_count;
  while (rule < end && strncmp(rule->prefix, prefix, sizeof rule->prefix - 1) != 0)
    rule++;
  if (!prefix[0] || rule == ledger->name_rules + MAX_NAME_RULES)
    return;
  TEXT_SET(rule->prefix, "%s", prefix);
  rule->phase = phase;
  ledger->name_rule_count += rule == end;
  journal_rules(ledger);
}

int adoption_take(struct ledger *ledger, const char *prefix, papirts_phase phase, bool whole_life) {
  for (size_t i = 0; i < ledger->record_count; i++) {
    struct thread_record *record = &ledger->records[i];
    if (record->use == RECORD_ADOPTED && thread_cpu_time(record->counters.tid) == 0)
      threads_retire(ledger, record);
  }
  int found = 0;
  DIR *folder = opendir("/proc/self/task");
  for (struct dirent *entry; folder && (entry = readdir(folder));) {
    char name[THREAD_NAME_SIZE] = "";
    int tid = (int)strtol(entry->d_name, NULL, 10);
    if (tid != 0 && prefix[0])
      read_name(tid, name);
    if (tid == 0 || !starts_with(name, prefix))
      continue;
    found++;
    struct thread_record *record = threads_find_record(ledger, tid);
    if (!record) {
      threads_open_record(ledger, tid, RECORD_ADOPTED, phase, whole_life);
    } else if (record != own_record && borrow_record(record, HELD_BY_READER)) {
      assign_phase(record, phase);
      release_record(record);
    }
  }
  if (folder)
    closedir(folder);
  return found;
}

int papirts_threads_adopt(const char *prefix, papirts_phase phase) {
  if (!active_ledger || !prefix || (unsigned)phase > PAPIRTS_PHASE_EXIT)
    return 0;
  int found = 0;
  struct table_lock lock;
  struct ledger *ledger = lock_table(&lock);
  if (ledger) {
    remember(ledger, prefix, phase);
    found = adoption_take(ledger, prefix, phase, true);
  }
  unlock_table(&lock);
  return found;
}
