/* Chooses kernel events by opening them, and packs them into groups that really get to run. */
#include "papi/perf_groups.h"

#include "papi/diagnosis.h"
#include "papi/perf_user_read.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { PERF_WAYS = 1U << WAY_NATIVE | 1U << WAY_GENERIC | 1U << WAY_CACHE | 1U << WAY_SOFTWARE };

/* How each core type counts an event; `event` is NULL in a way where that type cannot. */
struct choice {
  struct way ways[MAX_CORE_TYPES];
};

bool perf_group_open(const struct perf_group *group, int tid, struct descriptor_set *set) {
  int leader = -1;
  for (size_t i = 0; i < group->size; i++) {
    const struct perf_member *member = &group->members[i];
    struct perf_event_attr attributes = {.type = member->type,
                                         .config = member->config,
                                         .read_format = PERF_FORMAT_GROUP |
                                                        PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING,
                                         .disabled = i == 0,
                                         .inherit = group->from_outside,
                                         .exclude_kernel = !member->in_kernel,
                                         .exclude_hv = 1};
    /* Without this, Arm leaves a disabled leader out when it checks that the group fits. */
    attributes.enable_on_exec = i == 0;
    user_read_request(&attributes);
    if (!descriptors_open(set, &attributes, tid, leader))
      return false;
    if (i == 0)
      leader = set->all[set->count - 1].number;
  }
  return group->from_outside || ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

enum trial_result { GROUP_REFUSED, GROUP_WAITS, GROUP_RUNS };

static enum trial_result try_group(const struct perf_group *group) {
  static struct descriptor_set trial;
  uint64_t reading[GROUP_VALUES + MAX_GROUP_SIZE] = {0};
  enum trial_result result = perf_group_open(group, 0, &trial) ? GROUP_WAITS : GROUP_REFUSED;
  if (result == GROUP_WAITS && read(trial.all[0].number, reading, sizeof reading) > 0 &&
      reading[GROUP_RUNNING] > 0)
    result = GROUP_RUNS;
  int error = errno;
  descriptors_close(&trial);
  descriptors_forget(&trial);
  errno = error;
  return result;
}

/* The watchdog counts cycles on every CPU, and the kernel leaves it out of its check of a group. */
static bool leaves_room_for_watchdog(const struct perf_group *group, size_t core) {
  if (group->size == MAX_GROUP_SIZE)
    return false;
  uint64_t pmu = cpu_identify()->core_types[core].pmu_type;
  struct perf_group grown = *group;
  grown.members[grown.size++] = (struct perf_member){
      .type = PERF_TYPE_HARDWARE, .config = pmu << 32 | PERF_COUNT_HW_CPU_CYCLES};
  return try_group(&grown) != GROUP_REFUSED;
}

/* The kernel can accept a group that it will never schedule, for instance when the watchdog holds a
 * counter. On a hybrid CPU a group also waits because we are on another core type, but then its
 * leader alone waits too, and the group cannot be seen to run. */
static bool group_can_run(const struct perf_group *group, size_t core) {
  enum trial_result result = try_group(group);
  if (result != GROUP_WAITS || cpu_identify()->core_type_count == 1)
    return result == GROUP_RUNS;
  struct perf_group leader = {.size = 1, .members = {group->members[0]}};
  if (try_group(&leader) == GROUP_WAITS)
    return leaves_room_for_watchdog(group, core);
  return try_group(group) == GROUP_RUNS; /* the thread may have moved to another core in between */
}

static struct perf_member member_for(const struct plan *plan, const struct way *way, size_t part,
                                     size_t core) {
  const struct cpu *cpu = cpu_identify();
  struct perf_member member = {.config = way->parts[part].code,
                               .in_kernel = diagnose()->kernel_allowed &&
                                            (plan->count_kernel || way->traits & NEEDS_KERNEL)};
  if (way->kind == WAY_SOFTWARE) {
    member.type = PERF_TYPE_SOFTWARE;
  } else if (way->kind == WAY_NATIVE) {
    member.type = cpu->core_types[core].pmu_type;
  } else {
    member.type = way->kind == WAY_CACHE ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
    if (cpu->core_type_count > 1) /* the upper half of a generic event names the PMU */
      member.config |= (uint64_t)cpu->core_types[core].pmu_type << 32;
  }
  return member;
}

/* The member's place in the group, which it joins if it is new; MAX_GROUP_SIZE if that is full. */
static size_t group_place(struct perf_group *group, struct perf_member member) {
  size_t at = 0;
  while (at < group->size &&
         (group->members[at].type != member.type || group->members[at].config != member.config))
    at++;
  if (at == group->size && at < MAX_GROUP_SIZE)
    group->members[group->size++] = member;
  return at;
}

static bool group_add(const struct plan *plan, struct perf_group *group, const struct way *way,
                      size_t core) {
  for (size_t part = 0; part < way_part_count(way); part++)
    if (group_place(group, member_for(plan, way, part, core)) == MAX_GROUP_SIZE)
      return false;
  return true;
}

static bool way_opens(const struct plan *plan, const struct way *way, size_t core) {
  struct perf_group group = {0};
  if (way->traits & NEEDS_KERNEL && !diagnose()->kernel_allowed) {
    errno = EACCES;
    return false;
  }
  bool is_catalogued_native = way->kind == WAY_NATIVE && way->event[0];
  if (is_catalogued_native &&
      core_lacks_event(&cpu_identify()->core_types[core], way->parts[0].name))
    return false;
  return group_add(plan, &group, way, core) && try_group(&group) != GROUP_REFUSED;
}

/* Returns the first core type's way that works, or NULL with errno set. Core types that would count
 * in different units cannot be added up, so the later one is left out. */
static const struct way *choose(const struct plan *plan, const struct planned_event *event,
                                struct choice *choice) {
  const struct cpu *cpu = cpu_identify();
  const struct catalogue_event *known = catalogue_find(event->name);
  const struct way *first = NULL;
  struct way raw = {.event = "", .kind = WAY_NATIVE, .parts = {{event->name, 0}}};
  bool is_raw = raw_code_parse(event->name, &raw.parts[0].code);
  memset(choice, 0, sizeof *choice);
  errno = ENOENT;
  for (size_t core = 0; core < cpu->core_type_count; core++) {
    const struct way *way = NULL;
    if (is_raw) /* a code means different things on different core types */
      way = core == 0 && way_opens(plan, &raw, core) ? &raw : NULL;
    else if (known)
      do
        way = catalogue_next_way(known, PERF_WAYS, cpu->core_types[core].family, way);
      while (way && !way_opens(plan, way, core));
    if (!way || (first && (first->traits ^ way->traits) & COUNTS_SLOTS))
      continue;
    choice->ways[core] = *way;
    first = first ? first : &choice->ways[core];
    if (way->kind == WAY_SOFTWARE)
      break;
  }
  return first;
}

static bool refuse(struct planned_event *event, int error) {
  const struct diagnosis *diagnosis = diagnose();
  const struct catalogue_event *known = catalogue_find(event->name);
  uint64_t code = 0;
  if (!known && !raw_code_parse(event->name, &code))
    return event_refuse(event, "only PAPI knows this name; leave out --papi-source=perf, or give "
                               "a raw code as -a+rHEX");
  if (!diagnosis->perf_works || (!diagnosis->hardware_works && (!known || known->needs_hardware)))
    return event_refuse(event, "%s; %s", diagnosis->cause, diagnosis->remedy);
  if (error == EMFILE)
    return event_refuse(event, "the limit on open files leaves no room for counters; raise "
                               "ulimit -n");
  if (error == EACCES)
    return event_refuse(event, "it happens in the kernel, which kernel.perf_event_paranoid hides; "
                               "an administrator can set that to 1");
  return event_refuse(event, "this CPU has no such counter that papirts knows; --papi-list shows "
                             "what it has");
}

bool perf_offer(const struct plan *plan, struct planned_event *event) {
  const struct cpu *cpu = cpu_identify();
  struct choice choice;
  const struct way *first = choose(plan, event, &choice);
  if (!first)
    return refuse(event, errno);
  event_assign(event, SOURCE_PERF, first);
  event->in_kernel = member_for(plan, first, 0, 0).in_kernel;
  for (size_t core = 0; event->on_hardware && core < cpu->core_type_count; core++) {
    const struct way *way = &choice.ways[core];
    if (!way->event)
      event->misses_a_core_type = true;
    else if (strcmp(way->parts[0].name, first->parts[0].name) != 0)
      TEXT_APPEND(event->native, "; on %s, %s%s", cpu->core_types[core].pmu_name,
                  way->parts[0].name, way_part_count(way) > 1 ? " + ..." : "");
    if (way->caveat && !strstr(event->caveat, way->caveat))
      TEXT_APPEND(event->caveat, "%son %s, %s", event->caveat[0] ? "; " : "",
                  cpu->core_types[core].pmu_name, way->caveat);
  }
  return true;
}

bool perf_sampled_codes(const struct plan *plan, const struct planned_event *event,
                        struct sample_request *request) {
  struct choice choice;
  if (!choose(plan, event, &choice)) {
    struct planned_event refused = *event;
    refuse(&refused, errno);
    return FAIL(request->problem, "%s", refused.reason);
  }
  for (size_t core = 0; core < MAX_CORE_TYPES; core++) {
    const struct way *way = &choice.ways[core];
    if (way->traits & DIFFERENCE)
      return FAIL(request->problem,
                  "on this CPU it is the difference of two counters; sample one, "
                  "such as %s",
                  way->parts[0].name);
    if (way->traits & NEEDS_KERNEL)
      request->in_kernel = true;
    for (size_t part = 0; way->event && part < way_part_count(way); part++) {
      struct perf_member member = member_for(plan, way, part, core);
      request->codes[request->code_count++] = (struct sampled_code){member.type, member.config};
    }
  }
  request->way = SAMPLE_CODES;
  return true;
}

/* The packing of one PMU's events into groups. */
struct packing {
  struct plan *plan;
  struct perf_layout *layout;
  const struct way *waiting[MAX_EVENTS]; /* by event; NULL once placed, or if not for this PMU */
  size_t core;
  struct perf_group group; /* being filled */
  const struct way *in_group[MAX_EVENTS];
};

static void close_group(struct packing *packing) {
  struct plan *plan = packing->plan;
  if (packing->group.size == 0)
    return;
  unsigned slots = GROUP_VALUES + (unsigned)packing->group.size;
  bool fits = packing->layout->group_count < MAX_GROUPS &&
              plan->slot_count + slots + OWN_SLOTS <= MAX_SLOTS;
  unsigned first = fits ? plan_add_slots(plan, SOURCE_PERF, slots) : 0;
  for (size_t i = 0; i < plan->event_count; i++) {
    const struct way *way = packing->in_group[i];
    struct planned_event *event = &plan->events[i];
    packing->in_group[i] = NULL;
    if (!way || event->source != SOURCE_PERF)
      continue;
    if (!fits) {
      event_refuse(event, "there are too many events for one run; count fewer at a time");
      continue;
    }
    event->clock_cores[event->clock_count] = (unsigned)packing->core;
    event->clocks[event->clock_count++] = first + GROUP_ENABLED;
    for (size_t part = 0; part < way_part_count(way); part++) {
      size_t place = group_place(&packing->group, member_for(plan, way, part, packing->core));
      event_add_term(event, way, part, first + GROUP_VALUES + (unsigned)place);
    }
  }
  if (fits)
    packing->layout->groups[packing->layout->group_count++] = packing->group;
  packing->group.size = 0;
}

/* Adds the events in the mask to the open group, if it still runs with them (or if forced). */
static bool try_adding(struct packing *packing, uint64_t mask, bool forced) {
  struct perf_group group = packing->group;
  for (size_t i = 0; i < MAX_EVENTS; i++)
    if (mask >> i & 1 && !group_add(packing->plan, &group, packing->waiting[i], packing->core))
      return false;
  if (!forced && !group_can_run(&group, packing->core))
    return false;
  packing->group = group;
  for (size_t i = 0; i < MAX_EVENTS; i++)
    if (mask >> i & 1) {
      packing->in_group[i] = packing->waiting[i];
      packing->waiting[i] = NULL;
    }
  return true;
}

static bool is_divided_by(const struct planned_event *event, const struct planned_event *other) {
  const struct catalogue_event *known = catalogue_find(event->name);
  return known && known->per && catalogue_find(known->per) == catalogue_find(other->name);
}

/* An event and the waiting events that it shares a ratio with. */
static uint64_t ratio_partners(const struct packing *packing, size_t index) {
  const struct planned_event *events = packing->plan->events;
  size_t divisor = index;
  for (size_t i = 0; i < MAX_EVENTS; i++)
    if (packing->waiting[i] && is_divided_by(&events[index], &events[i]))
      divisor = i;
  uint64_t mask = 1ULL << divisor;
  for (size_t i = 0; i < MAX_EVENTS; i++)
    if (packing->waiting[i] && is_divided_by(&events[i], &events[divisor]))
      mask |= 1ULL << i;
  return mask;
}

static void pack(struct packing *packing) {
  for (size_t i = 0; i < MAX_EVENTS; i++) {
    if (!packing->waiting[i])
      continue;
    uint64_t partners = ratio_partners(packing, i);
    if (try_adding(packing, partners, false))
      continue;
    close_group(packing);
    if (!try_adding(packing, partners, false))
      try_adding(packing, 1ULL << i, true);
  }
  close_group(packing);
}

void perf_lay_out(struct plan *plan, struct perf_layout *layout) {
  static struct choice choices[MAX_EVENTS];
  for (size_t i = 0; i < plan->event_count; i++)
    if (plan->events[i].source == SOURCE_PERF && !choose(plan, &plan->events[i], &choices[i]))
      refuse(&plan->events[i], errno);

  /* Software events get a group of their own, which is never multiplexed, then each core type. */
  for (size_t pass = 0; pass <= cpu_identify()->core_type_count; pass++) {
    struct packing packing = {.plan = plan, .layout = layout, .core = pass ? pass - 1 : 0};
    for (size_t i = 0; i < plan->event_count; i++) {
      const struct way *way = &choices[i].ways[packing.core];
      if (plan->events[i].source == SOURCE_PERF && way->event &&
          (way->kind == WAY_SOFTWARE) == (pass == 0))
        packing.waiting[i] = way;
    }
    pack(&packing);
  }
}
