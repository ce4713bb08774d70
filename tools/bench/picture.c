/* A sweep as a picture: for each program, the cost of each phase against the variants. */
#include "bench/show.h"

#include "command.h"
#include "gnuplot.h"

#include <math.h>
#include <string.h>

enum { PANEL_HEIGHT = 480, MAX_LEVEL_TICKS = 14 };

static double position(const struct job *job, size_t variant, bool are_sizes) {
  return are_sizes ? log2(value_as_number(job->variants[variant].value)) : (double)variant;
}

/* Writes $mutator, $gc or $total. Returns its highest point, or -1 if it has none. */
static double write_points(FILE *script, const struct job *job, const struct program *program,
                           const char *phase, bool are_sizes) {
  double highest = -1;
  (void)fprintf(script, "$%s << END\n", phase);
  for (size_t i = 0; i < job->variant_count; i++) {
    struct series series = series_of(i, program, phase, job->main_event);
    double margin = sample_margin(series.sample);
    if (series.status == RESULT_USABLE) {
      (void)fprintf(script, "%g %.15g %g", position(job, i, are_sizes), series.sample.mean, margin);
      highest = fmax(highest, series.sample.mean + fmin(margin, series.sample.mean));
    }
    (void)fputc('\n', script); /* an empty line breaks the curve */
  }
  (void)fputs("END\n", script);
  return highest;
}

/* A round, whole step that gives a handful of ticks up to `top`. */
static double tick_step(double top) {
  double power = pow(10, floor(log10(top / 2))), ticks = top / power;
  if (ticks > 15)
    return 5 * power;
  if (ticks > 7)
    return 2 * power;
  return ticks > 3 || power == 1 ? power : power / 2;
}

/* Ticks at round counts, written as 500k and 1.5M. */
static void set_counts_axis(FILE *script, double highest) {
  static const char *const suffixes[] = {"", "k", "M", "G", "T"};
  double top = fmax(highest, 4) * 1.15, step = tick_step(top);
  (void)fprintf(script, "set yrange [0:%g]\nset ytics ('0' 0", top);
  for (int tick = 1; tick * step <= top; tick++) {
    int thousands = (int)fmin(4, log10(tick * step) / 3 + 1e-9);
    (void)fprintf(script, ", '%g%s' %.15g", tick * step / pow(1000, thousands), suffixes[thousands],
                  tick * step);
  }
  (void)fputs(")\n", script);
}

static void plot_program(FILE *script, const struct job *job, const struct program *program,
                         bool are_sizes) {
  static const char *const looks[SHOWN_PHASES] = {"lt 1", "lt 2", "lc '#444444'"},
                           *const titles[SHOWN_PHASES] = {"mutator", "GC", "total"};
  double highest[SHOWN_PHASES];
  for (int i = 0; i < SHOWN_PHASES; i++)
    highest[i] = write_points(script, job, program, shown_phases[i], are_sizes);
  set_counts_axis(script, highest[SHOWN_PHASES - 1]);

  size_t best = (size_t)best_variant(job, program);
  g_autofree char *title = g_strdup_printf("%s: the best is %s%s", program->name,
                                           job->swept ? job->swept : "", job->variants[best].name);
  (void)fprintf(script, "$best << END\n%g %.15g\nEND\nset title ", position(job, best, are_sizes),
                series_of(best, program, "total", job->main_event).sample.mean);
  gnuplot_text(script, title);
  (void)fputs(" font ',13'\nplot ", script);
  for (int i = SHOWN_PHASES - 1; i >= 0; i--)
    if (highest[i] >= 0)
      (void)fprintf(script,
                    "$%s using 1:2:3 with yerrorbars %s pt 0 notitle, "
                    "'' using 1:2 with linespoints %s lw 2 pt 7 ps 0.9 title '%s', ",
                    shown_phases[i], looks[i], looks[i], titles[i]);
  (void)fputs("$best using 1:2 with points lt 3 pt 6 ps 2.6 lw 2 title 'best'\n", script);
}

/* Sizes are on a logarithmic scale, with the caches that are near them. */
static void set_variants_axis(FILE *script, const struct job *job, const double *cache_bytes,
                              bool are_sizes) {
  static const char *const levels[] = {"L1", "L2", "LLC"};
  double low = INFINITY, high = -INFINITY;
  (void)fprintf(script, "set xtics %s(",
                job->variant_count > MAX_LEVEL_TICKS ? "rotate by 90 right " : "");
  for (size_t i = 0; i < job->variant_count; i++) {
    (void)fputs(i ? ", " : "", script);
    gnuplot_tick(script, job->variants[i].name);
    (void)fprintf(script, " %g", position(job, i, are_sizes));
    low = fmin(low, position(job, i, are_sizes));
    high = fmax(high, position(job, i, are_sizes));
  }
  (void)fputs(")\n", script);
  for (size_t level = 0; are_sizes && level < G_N_ELEMENTS(levels); level++) {
    double at = log2(cache_bytes[level]);
    if (at < low - 2 || at > high + 2)
      continue;
    bool is_large = at >= 20;
    (void)fprintf(script,
                  "set arrow from %g, graph 0 to %g, graph 1 nohead dt 2 lc '#888888'\n"
                  "set label '%s, %.4g %s' at %g, graph 0.97 offset 0.5,0 tc '#666666'\n",
                  at, at, levels[level], cache_bytes[level] / (is_large ? 1 << 20 : 1 << 10),
                  is_large ? "MiB" : "KiB", at);
    low = fmin(low, at);
    high = fmax(high, at + 1); /* room for the label */
  }
  (void)fprintf(script, "set xrange [%g:%g]\n", low - 0.3, high + 0.3);
}

void plot_variants(const struct job *job, const double *cache_bytes, const char *path) {
  bool are_sizes = job_has_sizes(job);
  size_t panels = 0;
  for (size_t i = 0; i < job->program_count; i++)
    panels += best_variant(job, &job->programs[i]) >= 0;
  FILE *script = gnuplot_begin(path, panels, 1, PANEL_HEIGHT);
  (void)fputs("set grid ytics\nset errorbars small\nset rmargin 4\nset bmargin 5.5\nset xlabel ",
              script);
  bool has_flag = job->swept && job->swept[0];
  gnuplot_text(script, !has_flag                       ? "variant"
                       : strcmp(job->swept, "-A") == 0 ? "size of the nursery (-A)"
                                                       : job->swept);
  (void)fputs("\nset ylabel ", script);
  gnuplot_text(script, job->main_event);
  (void)fprintf(script, ".'%s'\n", quality_of(job, job->main_event));
  set_variants_axis(script, job, cache_bytes, are_sizes);
  for (size_t i = 0; i < job->program_count; i++)
    if (best_variant(job, &job->programs[i]) >= 0)
      plot_program(script, job, &job->programs[i], are_sizes);
  gnuplot_end(script, path);
}
