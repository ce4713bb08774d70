/* Counts add up, and each event takes the worst status that it has anywhere. */
#include "results/merge.h"

#include "results/input.h"
#include "results/profiles.h"

#include <string.h>

/* A text that is missing agrees with any. */
static bool texts_agree(const char *a, const char *b) {
  return !a || !b || strcmp(a, b) == 0;
}

/* The statuses are declared from best to worst, except that a simulated count is whole too. */
static int badness(enum event_status status) {
  return status == STATUS_SIMULATED ? STATUS_EXACT : (int)status;
}

static double coverage_of(const struct report_event *event) {
  return badness(event->status) == STATUS_EXACT ? 1 : event->coverage;
}

/* The reports may list their events in different orders. Sets places[i] to the index in `next` of
 * the sum's event i. */
static bool merge_events(struct report *sum, const struct report *next, int *places,
                         GError **error) {
  if (sum->simulated != next->simulated ||
      memcmp(sum->simulated_caches, next->simulated_caches, sizeof sum->simulated_caches) != 0)
    return INPUT_FAIL(error, INPUT_UNLIKE, "%s",
                      sum->simulated == next->simulated
                          ? "its simulated caches differ"
                          : "simulated and measured counts do not mix");
  for (size_t i = 0; i < sum->event_count; i++) {
    struct report_event *event = &sum->events[i];
    places[i] = report_find_event(next, event->name);
    if (places[i] < 0)
      return INPUT_FAIL(error, INPUT_UNLIKE, "it does not count %s", event->name);
    const struct report_event *other = &next->events[places[i]];
    if (!texts_agree(event->unit, other->unit) || !texts_agree(event->domain, other->domain))
      return INPUT_FAIL(error, INPUT_UNLIKE, "it counts %s in another unit or domain", event->name);
    if (event->source && other->source &&
        (!event->caveat != !other->caveat || !texts_agree(event->caveat, other->caveat)))
      return INPUT_FAIL(error, INPUT_UNLIKE, "its %s is another native event", event->name);
    double coverage = MIN(coverage_of(event), coverage_of(other));
    if (badness(other->status) > badness(event->status))
      *event = *other;
    if (badness(event->status) != STATUS_EXACT)
      event->coverage = coverage;
  }
  return sum->event_count == next->event_count ||
         INPUT_FAIL(error, INPUT_UNLIKE, "it counts other events too");
}

/* A sum with an unknown part is unknown. */
static void add_account(struct report_account *sum, const struct report_account *next,
                        const int *places, size_t events, bool is_new) {
  sum->entries += next->entries;
  sum->bytes_copied += next->bytes_copied;
  sum->pauses[PAUSE_MAXIMUM] = MAX(sum->pauses[PAUSE_MAXIMUM], next->pauses[PAUSE_MAXIMUM]);
  sum->pauses[PAUSE_MEDIAN] = sum->pauses[PAUSE_99] = 0; /* percentiles do not add up */
  for (size_t i = 0; i < events; i++) {
    struct count *count = &sum->counts[i], more = next->counts[places[i]];
    if (is_new)
      *count = more;
    else if (count->known && more.known)
      *count = (struct count){true, count->value + more.value, MIN(count->coverage, more.coverage)};
    else
      *count = (struct count){0};
    sum->footprint[i] = count->known ? sum->footprint[i] + next->footprint[places[i]] : 0;
  }
}

static bool add_kinds(struct report *sum, const struct report *next, const int *places,
                      GError **error) {
  for (size_t kind = 0; kind < MAX_KINDS && next->kind_names[kind]; kind++) {
    size_t at = 0;
    while (at < MAX_KINDS && sum->kind_names[at] &&
           strcmp(sum->kind_names[at], next->kind_names[kind]) != 0)
      at++;
    if (at == MAX_KINDS)
      return INPUT_FAIL(error, INPUT_UNLIKE, "together they have more than %d kinds of collection",
                        MAX_KINDS);
    add_account(&sum->kinds[at], &next->kinds[kind], places, sum->event_count,
                !sum->kind_names[at]);
    sum->kind_names[at] = next->kind_names[kind];
  }
  return true;
}

static void add_region(struct report *sum, const struct report_region *next, const int *places) {
  size_t at = 0;
  while (at < sum->region_count && strcmp(sum->regions[at].name, next->name) != 0)
    at++;
  bool is_new = at == sum->region_count;
  if (is_new) {
    sum->regions = g_renew(struct report_region, sum->regions, at + 1);
    sum->region_count++;
    sum->regions[at] =
        (struct report_region){.name = next->name, .whole_process = next->whole_process};
  }
  sum->regions[at].entries += next->entries;
  for (size_t phase = 0; phase < PHASE_OTHER; phase++)
    add_account(&sum->regions[at].phases[phase], &next->phases[phase], places, sum->event_count,
                is_new);
}

/* The last place is kept to say that there were more. */
static void add_warning(struct report *sum, const char *warning) {
  for (size_t i = 0; i < sum->warning_count; i++)
    if (strcmp(sum->warnings[i], warning) == 0)
      return;
  if (sum->warning_count == MAX_WARNINGS)
    TEXT_SET(sum->warnings[MAX_WARNINGS - 1], "the reports of this sum have more warnings");
  report_warn(sum, "%s", warning);
}

static void add_profile(struct report *sum, const struct profile *next) {
  if (!sum->profile && next) {
    sum->profile = g_new0(struct profile, 1);
    TEXT_SET(sum->profile->event, "%s", next->event);
    next = NULL; /* the earlier reports were not sampled, so the sum can have no profile */
  }
  if (sum->profile)
    profile_merge(sum->profile, next);
}

/* An argument in which they differ, such as a rank, becomes a star. The rest still tells one job
 * from another. */
static void add_arguments(const char **sum, const char *const *next) {
  for (; *sum; sum++) {
    if (g_strcmp0(*sum, *next) != 0)
      *sum = "*";
    if (*next)
      next++;
  }
}

/* The sum ends as the worst of its parts: by a signal, with a status other than 0, in a way that is
 * not known, or with 0. */
static void add_ending(struct report *sum, const struct report *next) {
  if (!sum->program.signal)
    sum->program.signal = next->program.signal;
  if (!sum->program.exit_status)
    sum->program.exit_status = next->program.exit_status;
  bool both_exited = sum->program.has_exited && next->program.has_exited;
  sum->program.has_exited = !sum->program.signal && (sum->program.exit_status || both_exited);
}

bool report_merge(struct stored_run *run, const struct report *next, GError **error) {
  struct report *sum = &run->report;
  int places[MAX_EVENTS] = {0};
  if (strcmp(sum->host.name, next->host.name) != 0)
    return INPUT_FAIL(error, INPUT_UNLIKE, "its host is %s, not %s", next->host.name,
                      sum->host.name);
  if (!merge_events(sum, next, places, error) || !add_kinds(sum, next, places, error))
    return false;
  for (size_t phase = 0; phase < PHASE_COUNT; phase++)
    add_account(&sum->phases[phase], &next->phases[phase], places, sum->event_count, false);
  add_account(&sum->total, &next->total, places, sum->event_count, false);
  for (size_t i = 0; i < next->region_count; i++)
    add_region(sum, &next->regions[i], places);
  add_profile(sum, next->profile);
  add_arguments(run->argv, next->program.argv);
  if (secret_marks_differ(sum->program.secrets, next->program.secrets))
    TEXT_SET(sum->program.secrets, "*");
  add_ending(sum, next);
  sum->threads += next->threads;
  sum->bytes_allocated += next->bytes_allocated;
  if (!sum->simulated && memcmp(sum->machine.cache_bytes, next->machine.cache_bytes,
                                sizeof sum->machine.cache_bytes) != 0)
    add_warning(sum, "this adds up runs on machines with different caches");
  for (size_t i = 0; i < next->warning_count; i++)
    add_warning(sum, next->warnings[i]);
  if (strcmp(sum->program.name, next->program.name) != 0)
    sum->program.name = "several programs";
  return true;
}
