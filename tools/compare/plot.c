/* The comparison as a picture: a panel for each metric, with each program's change and interval. */
#include "compare/comparison.h"

#include "command.h"
#include "gnuplot.h"

enum { MAX_PLOTTED_PROGRAMS = 200 };

static void plot_metric(FILE *script, const struct comparison *comparison, const char *metric) {
  bool simulated = false;
  size_t place = 0;
  for (size_t set = 1; set < comparison->set_count; set++) {
    place = 0;
    (void)fprintf(script, "$set%zu << END\n", set);
    FOR_EACH_KEY(program, comparison->programs) {
      struct change change = comparison_change(comparison, set, program, metric);
      simulated = simulated || (change.has_ratio && starts_with(change.before.basis, "simulated"));
      if (change.has_ratio)
        (void)fprintf(script, "%g %g %g\n",
                      (double)place + 0.5 * (double)set / (double)comparison->set_count - 0.25,
                      100 * change.ratio, 100 * change.margin);
      place++;
    }
    (void)fputs("END\n", script);
  }
  (void)fputs("set title ", script);
  gnuplot_text(script, metric);
  (void)fprintf(script, ".'%s'\nplot 0 notitle lc 'gray'", simulated ? " (simulated)" : "");
  for (size_t set = 1; set < comparison->set_count; set++) {
    (void)fprintf(script, ", $set%zu with yerrorbars pt 7 lc %zu title ", set, set);
    gnuplot_text(script, comparison->sets[set].label);
  }
  (void)fputc('\n', script);
}

void write_plot(const struct comparison *comparison, const char *path) {
  size_t programs = json_object_size(comparison->programs), place = 0;
  if (programs > MAX_PLOTTED_PROGRAMS)
    fatal("a plot shows at most %d programs, and there are %zu", MAX_PLOTTED_PROGRAMS, programs);
  FILE *script = gnuplot_begin(path, json_object_size(comparison->metrics));
  (void)fprintf(script,
                "set xrange [-0.5:%zu-0.5]\nset offsets 0,0,1,1\nset ylabel 'change, %%'\nset key "
                "outside\nset xtics rotate by 30 right (",
                programs);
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
