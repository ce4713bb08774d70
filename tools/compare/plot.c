/* The comparison as a picture: a panel for each metric, with a bar for each change. */
#include "compare/comparison.h"

#include "command.h"
#include "gnuplot.h"

#include <math.h>

enum { MAX_PLOTTED_PROGRAMS = 200 };

/* A line for each program: its place on the axis, the change and its margin in percent, half the
 * bar's thickness, and a label. The bars of all sets share 0.7 of the room between programs. */
static void write_points(FILE *script, const struct comparison *comparison, size_t set,
                         const char *metric) {
  double sets = (double)comparison->set_count - 1, thickness = 0.7 / sets;
  double place = ((double)set - 0.5 - sets / 2) * thickness;
  (void)fprintf(script, "$set%zu << END\n", set);
  FOR_EACH_KEY(program, comparison->programs) {
    struct change change = comparison_change(comparison, set, program, metric);
    bool has_margin = change.has_ratio && change.has_interval;
    (void)fprintf(script, "%g %g %g %g \"", place++, change.has_ratio ? 100 * change.ratio : 0,
                  has_margin ? 100 * change.margin : 0, thickness * 0.45);
    if (change.has_ratio)
      (void)fprintf(script, "%s%+.1f%%%s", change.within_noise ? "~" : "", 100 * change.ratio,
                    change.has_interval ? "" : "?");
    else
      (void)fputs(change.obstacle ? "no figure" : "from 0", script);
    (void)fputs("\"\n", script);
  }
  (void)fputs("END\n", script);
}

/* The scale takes in 0, every interval, and at least a change of 1%. */
static void set_range(FILE *script, const struct comparison *comparison, const char *metric) {
  double low = 0, high = 0;
  for (size_t set = 1; set < comparison->set_count; set++)
    FOR_EACH_KEY(program, comparison->programs) {
      struct change change = comparison_change(comparison, set, program, metric);
      low = fmin(low, fmax(-1, change.ratio - change.margin));
      high = fmax(high, change.ratio + change.margin);
    }
  double room = fmax(0.01, (high - low) / 25);
  (void)fprintf(script, "set xrange [%g:%g]\n", 100 * (low - room), 100 * (high + room));
}

static void plot_metric(FILE *script, const struct comparison *comparison, const char *metric) {
  for (size_t set = 1; set < comparison->set_count; set++)
    write_points(script, comparison, set, metric);
  set_range(script, comparison, metric);
  (void)fputs("set title ", script);
  gnuplot_text(script, metric);
  (void)fprintf(script, ".'%s, against '.", comparison_quality(comparison, metric));
  gnuplot_text(script, comparison->sets[0].label);
  for (size_t set = 1; set < comparison->set_count; set++) {
    (void)fprintf(script, "%s $set%zu using ($2/2):1:(abs($2)/2):4 with boxxyerror lt %zu title ",
                  set == 1 ? "\nplot" : ",", set, set);
    gnuplot_text(script, comparison->sets[set].label);
    (void)fprintf(script, ", '' using 2:1:3 with xerrorbars pt 0 lc 'black' notitle, '' using "
                          "(right):1:5 axes x2y1 with labels left offset 1,0 font ',9' notitle");
  }
  (void)fputc('\n', script);
}

void write_plot(const struct comparison *comparison, const char *path) {
  size_t programs = ordered_size(comparison->programs), sets = comparison->set_count - 1;
  if (programs * sets > MAX_PLOTTED_PROGRAMS)
    fatal("a plot shows at most %d changes of a metric, and there are %zu", MAX_PLOTTED_PROGRAMS,
          programs * sets);
  FILE *script =
      gnuplot_begin(path, ordered_size(comparison->metrics), 1, 130 + programs * (6 + 18 * sets));
  (void)fprintf(script,
                "set yrange [%zu-0.5:-0.5]\nright = 1\nset x2range [0:right]\nset rmargin 12\n"
                "set format x '%%+g%%%%'\nset grid xtics\nset yzeroaxis lt -1\n"
                "set style fill solid 0.75 noborder\nset ytics scale 0 (",
                programs);
  size_t place = 0;
  FOR_EACH_KEY(program, comparison->programs) {
    (void)fputs(place ? ", " : "", script);
    gnuplot_tick(script, program);
    (void)fprintf(script, " %zu", place++);
  }
  (void)fputs(")\n", script);
  FOR_EACH_KEY(metric, comparison->metrics) {
    plot_metric(script, comparison, metric);
  }
  gnuplot_end(script, path);
}
