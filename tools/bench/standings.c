/* Decides which variants take part, ranks them, and words the verdict. */
#include "bench/standings.h"

#include "bench/effect.h"
#include "bench/figures.h"
#include "bench/sweep.h"

enum { NEARLY_FASTEST_PERCENT = 2 };

struct series standings_series(const struct standings *standings, size_t variant, const char *phase,
                               const char *event) {
  return series_of(&standings->sets[variant], standings->program, phase,
                   event ? event : standings->job->main_event);
}

static const char *why_excluded(const struct standings *standings, size_t variant,
                                bool is_ineffective) {
  const struct timing *timing = &standings->timings[variant];
  const struct program_results *counted =
      results_find(&standings->sets[variant], standings->program->name);
  if (timing->has_failed || (counted && counted->status == RESULT_FAILED))
    return "failed";
  if (counted && counted->status != RESULT_USABLE)
    return "runs differ";
  if (timing->was_simulated)
    return "simulated";
  if (timing->times.rounds == 0)
    return "not timed";
  return is_ineffective ? "no effect seen" : NULL;
}

static void rank(struct standings *standings) {
  size_t count = standings->job->variant_count;
  struct times times[MAX_VARIANTS] = {0};
  struct counts counts[MAX_VARIANTS] = {0};
  for (size_t i = 0; i < count; i++) {
    if (standings->excluded[i])
      continue;
    times[i] = standings->timings[i].times;
    struct series total = standings_series(standings, i, "total", NULL);
    if (total.status == RESULT_USABLE)
      counts[i] = (struct counts){total.sample, standings->job->simulated};
  }
  standings->by_time = rank_times(times, count);
  standings->by_event = rank_counts(counts, count);
}

struct standings standings_of(const struct job *job, const struct program *program,
                              const struct results *sets) {
  struct standings standings = {
      .job = job, .program = program, .sets = sets, .timings = timings_load(job, program)};
  bool is_ineffective[MAX_VARIANTS] = {false}, any_ineffective = false, any_simulated = false;
  standings.remark = find_ineffective(job, program, standings.timings, is_ineffective);
  for (size_t i = 0; i < job->variant_count; i++) {
    standings.excluded[i] = why_excluded(&standings, i, is_ineffective[i]);
    any_ineffective |= is_ineffective[i];
    any_simulated |= standings.timings[i].was_simulated;
  }
  rank(&standings);
  if (any_simulated)
    standings.no_verdict = "the command's own flags have it simulated; move them to --flags";
  else if (standings.by_time.ranked < 2 && any_ineffective)
    standings.no_verdict = "the values were not seen to reach the program";
  else if (standings.by_time.ranked < 2)
    standings.no_verdict = "fewer than two variants ran well and were timed";
  return standings;
}

void standings_free(struct standings *standings) {
  timings_free(standings->job, standings->timings);
  g_free(standings->remark);
}

const struct ranking *standings_ranking(const struct standings *standings) {
  static const struct ranking none = {0};
  if (standings->no_verdict)
    return &none;
  if (!standings->job->ranks_by_event)
    return &standings->by_time;
  /* A variant whose count is partial or missing might have had the fewest. */
  return standings->by_event.ranked == standings->by_time.ranked ? &standings->by_event : &none;
}

static void append_name(GString *line, const struct job *job, size_t variant) {
  g_string_append_printf(line, "%s%s", job->swept ? job->swept : "", job->variants[variant].name);
}

static void append_ties(GString *line, const struct job *job, const struct ranking *ranking) {
  for (size_t place = 0; place < ranking->tied; place++) {
    g_string_append(line, place > 0 ? ", " : "");
    append_name(line, job, ranking->order[place]);
  }
  g_string_append(line, ranking->tied > 1 ? " tie" : "");
}

char *standings_verdict(const struct standings *standings) {
  const struct job *job = standings->job;
  const struct ranking *ranking = standings_ranking(standings);
  GString *line = g_string_new(ranking->tied == 1 ? "Best: " : "No clear best: ");
  if (standings->no_verdict)
    return g_string_free(g_string_append(line, standings->no_verdict), false);
  append_ties(line, job, ranking);
  if (job->ranks_by_event) {
    g_string_append_printf(line, "%s %s%s; %s",
                           ranking->tied > 0 ? " by" : "not every variant has a count of",
                           job->main_event, quality_of(job, standings->sets, job->main_event),
                           standings->by_time.tied > 1 ? "as the fastest, " : "the fastest is ");
    append_ties(line, job, &standings->by_time);
  }
  return g_string_free(line, false);
}

char *standings_smallest(const struct standings *standings) {
  const struct job *job = standings->job;
  if (standings->no_verdict || !sweep_is_of_numbers(job))
    return NULL;
  size_t fastest = standings->by_time.order[0], smallest = fastest;
  struct estimate its_ratio = {1, 1, 1};
  for (size_t i = 0; i < job->variant_count; i++) {
    struct estimate ratio =
        times_ratio(&standings->timings[i].times, &standings->timings[fastest].times);
    if (!standings->excluded[i] && ratio.value <= 1 + NEARLY_FASTEST_PERCENT / 100.0 &&
        sweep_number(job->variants[i].value) < sweep_number(job->variants[smallest].value)) {
      smallest = i;
      its_ratio = ratio;
    }
  }
  GString *line = g_string_new("");
  g_string_printf(line, "Smallest within %d%% of the fastest: ", NEARLY_FASTEST_PERCENT);
  append_name(line, job, smallest);
  if (smallest != fastest)
    g_string_append_printf(line, " (%+.1f%% ±%.1f%%)", 100 * (its_ratio.value - 1),
                           100 * (its_ratio.high - its_ratio.value));
  return g_string_free(line, false);
}
