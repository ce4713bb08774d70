/* What a job found: a table of all programs or, for variants, one for each program, and a sweep's
 * picture. */
#include "bench/job.h"

#include "command.h"
#include "gnuplot.h"
#include "report/json_text.h"
#include "report/table.h"
#include "results/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MUTATOR, GC, TOTAL, SHOWN_PHASES };
static const char *const phases[SHOWN_PHASES] = {"mutator", "gc", "total"};

static struct results sets[MAX_VARIANTS];

static struct series series_of(size_t variant, const struct program *program, const char *phase,
                               const char *event) {
  char *metric = format_text("%s:%s", phase, event);
  json_t *name = need(json_text(program->name));
  struct series series = results_series(&sets[variant], json_string_value(name), metric);
  json_decref(name);
  free(metric);
  return series;
}

static void start_table(struct table *table, const char *corner) {
  *table = (struct table){.columns = 7};
  table_row(table, "  %s", corner);
  const char *headings[] = {"Mutator", "GC", "Total", "95% interval", "Collections", "Runs"};
  for (size_t i = 0; i < COUNT_OF(headings); i++)
    table_cell(table, "%s", headings[i]);
}

static void add_mean(struct table *table, struct series series) {
  table_cell(table, "%s",
             series.problem ? "-" : with_commas((uint64_t)round(series.sample.mean)).text);
}

static void add_row(struct table *table, const char *name, size_t variant,
                    const struct program *program, const char *event) {
  struct series total = series_of(variant, program, "total", event);
  table_row(table, "  %s", name);
  if (total.problem) {
    table_cell(table, "%s",
               starts_with(total.problem, "it failed")       ? "failed"
               : starts_with(total.problem, "it is partial") ? "partial"
                                                             : "unavailable");
    return;
  }
  for (int phase = 0; phase < SHOWN_PHASES; phase++)
    add_mean(table, series_of(variant, program, phases[phase], event));
  if (total.sample.size > 1 && total.sample.mean > 0)
    table_cell(table, "±%.1f%%",
               100 * welch_margin((struct sample){0}, 1, total.sample, 0.025) / total.sample.mean);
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
  printf("%s%s\n", event, job->simulated ? " (simulated)" : "");
  start_table(&table, "Program");
  for (size_t i = 0; i < job->program_count; i++)
    add_row(&table, job->programs[i].name, 0, &job->programs[i], event);
  print_table(&table);
  putchar('\n');
}

static void show_programs(const struct job *job) {
  const char *name = NULL, *metric = NULL;
  json_t *metrics = NULL, *series = NULL, *events = need(json_object());
  json_object_foreach(sets[0].programs, name, metrics) {
    json_object_foreach(metrics, metric, series) {
      if (starts_with(metric, "total:") && strcmp(metric, "total:bytes-allocated") != 0)
        json_object_set(events, metric + strlen("total:"), series);
    }
  }
  json_object_foreach(events, name, series)
    show_event(job, name);
  json_decref(events);
}

/* The variant with the least total, or -1. */
static int best_variant(const struct job *job, const struct program *program) {
  int best = -1;
  double least = INFINITY;
  for (size_t i = 0; i < job->variant_count; i++) {
    struct series total = series_of(i, program, "total", job->main_event);
    if (!total.problem && total.sample.mean < least) {
      least = total.sample.mean;
      best = (int)i;
    }
  }
  return best;
}

static void show_variants(const struct job *job, const struct program *program) {
  struct table table;
  printf("%s: %s%s\n", program->name, job->main_event, job->simulated ? " (simulated)" : "");
  start_table(&table, job->swept && job->swept[0] ? job->swept : "Variant");
  for (size_t i = 0; i < job->variant_count; i++)
    add_row(&table, job->variants[i].name, i, program, job->main_event);
  print_table(&table);
  int best = best_variant(job, program);
  if (best < 0)
    return;
  struct sample least = series_of((size_t)best, program, "total", job->main_event).sample;
  printf("  Best: %s%s", job->swept ? job->swept : "", job->variants[best].name);
  for (size_t i = 0, ties = 0; i < job->variant_count; i++) {
    struct series other = series_of(i, program, "total", job->main_event);
    if ((int)i != best && !other.problem &&
        other.sample.mean - least.mean <= welch_margin(least, 1, other.sample, 0.025))
      printf("%s %s", ties++ ? "," : "; within noise of it:", job->variants[i].name);
  }
  printf("\n\n");
}

static double position(const struct job *job, size_t variant, bool are_sizes) {
  return are_sizes ? log2(value_as_number(job->variants[variant].value)) : (double)variant;
}

static void plot_program(FILE *script, const struct job *job, const struct program *program,
                         bool are_sizes) {
  (void)fputs("$data << END\n", script);
  for (size_t i = 0; i < job->variant_count; i++) {
    (void)fprintf(script, "%g", position(job, i, are_sizes));
    for (int phase = 0; phase < SHOWN_PHASES; phase++) {
      struct series series = series_of(i, program, phases[phase], job->main_event);
      (void)fprintf(script, " %.15g", series.problem ? NAN : series.sample.mean);
    }
    (void)fputc('\n', script);
  }
  int best = best_variant(job, program);
  char *title = format_text("%s: the best is %s%s", program->name, job->swept ? job->swept : "",
                            job->variants[best].name);
  (void)fputs("END\nset title ", script);
  gnuplot_text(script, title);
  free(title);
  (void)fprintf(
      script,
      "\nplot for [i=1:3] $data using 1:i+1 with linespoints lw 2 pt 7 lc rgb word('#0072b2 "
      "#d55e00 #444444', i) title word('mutator GC total', i), "
      "$data every ::%d::%d using 1:4 with points pt 6 ps 3 lw 2 lc rgb '#009e73' title 'best'\n",
      best, best);
}

static void plot_variants(const struct job *job, const char *path) {
  static const char *const levels[] = {"L1", "L2", "last level"};
  bool are_sizes = true;
  size_t panels = 0;
  for (size_t i = 0; i < job->variant_count; i++)
    are_sizes = are_sizes && value_as_number(job->variants[i].value) >= 1024;
  for (size_t i = 0; i < job->program_count; i++)
    panels += best_variant(job, &job->programs[i]) >= 0;
  FILE *script = gnuplot_begin(path, panels);
  (void)fputs("set yrange [0:*]\nset offsets 0.3,0.3,graph 0.1,0\nset format y '%.0s%c'\nset key "
              "outside\nset autoscale xfix\nset xlabel ",
              script);
  gnuplot_text(script, job->swept ? job->swept : "variant");
  (void)fputs("\nset ylabel ", script);
  gnuplot_text(script, job->main_event);
  (void)fprintf(script, ".'%s'\nset xtics (", job->simulated ? " (simulated)" : "");
  double low = INFINITY, high = -INFINITY;
  for (size_t i = 0; i < job->variant_count; i++) {
    (void)fputs(i ? ", " : "", script);
    gnuplot_tick(script, job->variants[i].name);
    (void)fprintf(script, " %g", position(job, i, are_sizes));
    low = fmin(low, position(job, i, are_sizes));
    high = fmax(high, position(job, i, are_sizes));
  }
  (void)fputs(")\n", script);
  for (size_t level = 0; are_sizes && level < COUNT_OF(levels); level++) {
    double at = log2(sets[0].cache_bytes[level]);
    if (at < low - 2 || at > high + 2)
      continue;
    (void)fprintf(script,
                  "set arrow from %g, graph 0 to %g, graph 1 nohead dt 2\nset label '%s' at %g, "
                  "graph 0.96 offset 0.5,0\n",
                  at, at, levels[level], at);
    low = fmin(low, at);
    high = fmax(high, at);
  }
  (void)fprintf(script, "set xrange [%g:%g]\n", low - 0.3, high + 0.3);
  for (size_t i = 0; i < job->program_count; i++)
    if (best_variant(job, &job->programs[i]) >= 0)
      plot_program(script, job, &job->programs[i], are_sizes);
  gnuplot_end(script, path);
}

void job_show(const struct job *job, const char *plot) {
  for (size_t i = 0; i < job->variant_count; i++) {
    char *folder = folder_of_variant(job, &job->variants[i]);
    results_init(&sets[i], job->variants[i].name);
    results_load(&sets[i], folder);
    free(folder);
  }
  if (!job->variants[0].name[0])
    show_programs(job);
  for (size_t i = 0; job->variants[0].name[0] && i < job->program_count; i++)
    show_variants(job, &job->programs[i]);
  if (plot)
    plot_variants(job, plot);
}
