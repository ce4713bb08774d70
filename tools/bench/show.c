/* What a job found: a table of all programs or, for variants, one for each program. */
#include "bench/show.h"

#include "base/paragraph.h"
#include "base/table.h"
#include "bench/folder.h"
#include "command.h"
#include "report/report.h"
#include "results/command_line.h"
#include "results/loading.h"
#include "results/warnings.h"

#include <math.h>
#include <string.h>

const char *const shown_phases[SHOWN_PHASES] = {"mutator", "gc", "total"};

static struct results sets[MAX_VARIANTS];

struct series series_of(size_t variant, const struct program *program, const char *phase,
                        const char *event) {
  g_autofree char *metric = g_strconcat(phase, ":", event, NULL);
  return results_series(&sets[variant], program->name, metric);
}

/* The program's runtime, if a flag of GHC's is swept and that is not known to be GHC. */
static const char *other_runtime(const struct job *job, const struct program *program) {
  const char *host = NULL;
  for (size_t i = 0; !host && i < job->variant_count; i++) {
    const struct program_results *found = results_find(&sets[i], program->name);
    if (found && found->runs->len > 0)
      host = ((const struct run *)found->runs->pdata[found->runs->len - 1])->host;
  }
  return job->swept && job->swept[0] && host && strcmp(host, "ghc") != 0 ? host : NULL;
}

/* The word of its command that sets the swept flag too, or NULL. GHC reads that after GHCRTS. */
static const char *overriding_word(const struct job *job, const struct program *program) {
  if (!job->swept || !job->swept[0])
    return NULL;
  const char *word = command_line_setting((const char *const *)program->argv, job->swept);
  return word && !strstr(word, PLACEHOLDER) ? word : NULL;
}

const char *quality_of(const struct job *job, const char *event) {
  if (job->simulated)
    return " (simulated)";
  for (size_t variant = 0; variant < job->variant_count; variant++)
    for (size_t i = 0; i < job->program_count; i++)
      if (series_of(variant, &job->programs[i], "total", event).scaled)
        return " (scaled)";
  return "";
}

static void start_table(struct table *table, const char *corner) {
  *table = (struct table){.columns = 7};
  table_row(table, "  %s", corner);
  const char *headings[] = {"Mutator", "GC", "Total", "95% interval", "Collections", "Runs"};
  for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
    table_cell(table, "%s", headings[i]);
}

static void add_mean(struct table *table, struct series series) {
  table_cell(
      table, "%s",
      series.status != RESULT_USABLE ? "-" : with_commas((uint64_t)round(series.sample.mean)).text);
}

static void add_row(struct table *table, const char *name, size_t variant,
                    const struct program *program, const char *event) {
  struct series total = series_of(variant, program, "total", event);
  table_row(table, "  %s", name);
  if (total.status != RESULT_USABLE) {
    table_cell(table, "%s",
               total.status == RESULT_FAILED    ? "failed"
               : total.status == RESULT_PARTIAL ? "partial"
                                                : "unavailable");
    return;
  }
  for (int phase = 0; phase < SHOWN_PHASES; phase++)
    add_mean(table, series_of(variant, program, shown_phases[phase], event));
  if (total.sample.size > 1 && total.sample.mean > 0)
    table_cell(table, "±%.1f%%", 100 * sample_margin(total.sample) / total.sample.mean);
  else
    table_cell(table, "-");
  add_mean(table, series_of(variant, program, "gc", "collections"));
  table_cell(table, "%zu", total.sample.size);
}

static void print_table(struct table *table) {
  table_print(table, stdout);
  table_free(table);
}

static void show_event(const struct job *job, const char *event) {
  struct table table;
  struct series total = {0};
  size_t unavailable = 0;
  for (size_t i = 0; i < job->program_count; i++) {
    total = series_of(0, &job->programs[i], "total", event);
    unavailable += total.status == RESULT_UNAVAILABLE;
  }
  if (unavailable > 0 && unavailable == job->program_count) {
    g_autofree char *text = g_strdup_printf("%s: %s.", event, total.reason);
    paragraph_print(stdout, 0, 2, text);
    putchar('\n');
    return;
  }
  print_line("%s%s", event, quality_of(job, event));
  start_table(&table, "Program");
  for (size_t i = 0; i < job->program_count; i++)
    add_row(&table, job->programs[i].name, 0, &job->programs[i], event);
  print_table(&table);
  putchar('\n');
}

static void show_programs(const struct job *job) {
  struct ordered *events = ordered_new(NULL);
  FOR_EACH_KEY(name, sets[0].programs) {
    FOR_EACH_KEY(metric, results_find(&sets[0], name)->metrics) {
      if (g_str_has_prefix(metric, "total:") && strcmp(metric, "total:bytes-allocated") != 0)
        ordered_put(events, metric + strlen("total:"), NULL);
    }
  }
  FOR_EACH_KEY(event, events) {
    show_event(job, event);
  }
  ordered_free(events);
}

int best_variant(const struct job *job, const struct program *program) {
  const char *runtime = other_runtime(job, program);
  if (overriding_word(job, program) || (runtime && strcmp(runtime, NO_HOST) != 0))
    return -1;
  int best = -1;
  double least = INFINITY;
  for (size_t i = 0; i < job->variant_count; i++) {
    struct series total = series_of(i, program, "total", job->main_event);
    if (total.status == RESULT_USABLE && total.sample.mean < least) {
      least = total.sample.mean;
      best = (int)i;
    }
  }
  return best;
}

static void show_best(const struct job *job, const struct program *program, size_t best) {
  struct series winner = series_of(best, program, "total", job->main_event);
  struct sample least = winner.sample;
  g_autoptr(GString) remarks = g_string_new("");
  if (least.size == 1)
    g_string_append(remarks, " (of single runs, whose noise is unknown)");
  for (size_t i = 0, ties = 0; i < job->variant_count; i++) {
    struct series other = series_of(i, program, "total", job->main_event);
    if (i != best && other.status == RESULT_USABLE &&
        other.sample.mean - least.mean <= welch_margin(least, 1, other.sample, TAIL_OF_95))
      g_string_append_printf(remarks, "%s %s",
                             ties++ ? "," : "; within noise of it:", job->variants[i].name);
  }
  print_line("  Best: %s%s%s", job->swept ? job->swept : "", job->variants[best].name,
             remarks->str);
}

static void show_variants(const struct job *job, const struct program *program) {
  struct table table;
  print_line("%s: %s%s", program->name, job->main_event, quality_of(job, job->main_event));
  start_table(&table, job->swept && job->swept[0] ? job->swept : "Variant");
  for (size_t i = 0; i < job->variant_count; i++)
    add_row(&table, job->variants[i].name, i, program, job->main_event);
  print_table(&table);
  int best = best_variant(job, program);
  const char *runtime = other_runtime(job, program);
  if (overriding_word(job, program))
    print_line("  %s on its command line overrides the swept %s; take it out.",
               overriding_word(job, program), job->swept);
  else if (runtime && strcmp(runtime, NO_HOST) == 0)
    printf("  No runtime was found in it; %s has no effect unless it is GHC's.\n", job->swept);
  else if (runtime)
    printf("  Its runtime is %s, so GHC's %s has no effect.\n", runtime, job->swept);
  if (best >= 0)
    show_best(job, program, (size_t)best);
  putchar('\n');
}

static void print_warning(const char *text) {
  paragraph_print(stdout, 0, 2, text);
}

bool job_show(const struct job *job, const char *plot) {
  size_t failures = 0;
  for (size_t i = 0; i < job->variant_count; i++) {
    g_autofree char *folder = folder_of_variant(job, &job->variants[i]);
    GError *error = NULL;
    results_init(&sets[i], job->variants[i].name);
    if (!results_load(&sets[i], folder, &error))
      fatal("%s", error->message);
    FOR_EACH_KEY(name, sets[i].programs) {
      failures += results_find(&sets[i], name)->status != RESULT_USABLE;
    }
  }
  if (!job->variants[0].name[0])
    show_programs(job);
  for (size_t i = 0; job->variants[0].name[0] && i < job->program_count; i++)
    show_variants(job, &job->programs[i]);
  warnings_tell(sets, job->variant_count, print_warning);
  size_t known = 0; /* the caches are not known from runs that failed */
  while (known + 1 < job->variant_count && !sets[known].has_report)
    known++;
  (void)fflush(stdout);
  if (plot)
    plot_variants(job, sets[known].cache_bytes, plot);
  return failures == 0;
}
