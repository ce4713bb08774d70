/* The comparison for people, as text or Markdown: a summary, then a table for each metric. */
#include "compare/comparison.h"

#include "base/paragraph.h"
#include "base/table.h"
#include "command.h"
#include "compare/moves.h"
#include "results/warnings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct style {
  void (*heading)(const char *text);
  void (*table)(const struct table *table);
  void (*note)(const char *text);
};

/* Problems are gathered as keys, so that each is told once. */
static json_t *notes;

static void add_note(char *note) {
  json_object_set_nocheck(notes, note, json_true());
  free(note);
}

static void add_percent(struct table *table, double ratio, bool has_interval, double margin,
                        bool with_interval) {
  const char *mark = has_interval && margin > 0 && fabs(ratio) <= margin ? "~" : "";
  if (with_interval && has_interval && margin > 0)
    table_cell(table, "%s%+.1f%% ±%.1f%%", mark, 100 * ratio, 100 * margin);
  else
    table_cell(table, "%s%+.1f%%%s", mark, 100 * ratio, has_interval ? "" : "?");
}

static void add_change(struct table *table, const struct comparison *comparison, size_t set,
                       const char *program, const char *metric, bool with_interval) {
  struct change change = comparison_change(comparison, set, program, metric);
  if (change_crosses_machines(&change))
    add_note(format_text("These were measured on machines with different caches."));
  if (change.problem[0]) {
    bool is_general = (change.before.problem ? change.before : change.after).program_problem;
    add_note(format_text("%s%s%s: %s.", program, is_general ? "" : ", ",
                         is_general ? "" : strchr(metric, ':') + 1, change.problem));
    table_cell(table, "-");
  } else if (!change.has_ratio) {
    table_cell(table, "from 0");
  } else {
    add_percent(table, change.ratio, change.has_interval, change.margin, with_interval);
  }
}

static void add_overviews(struct table *table, const struct overview *overviews, size_t count,
                          bool after_baseline) {
  static const char *const names[] = {"Minimum", "Maximum", "Geometric mean"};
  for (size_t row = 0; row < COUNT_OF(names); row++) {
    table_row(table, "%s", names[row]);
    if (after_baseline)
      table_cell(table, "%s", "");
    for (const struct overview *overview = overviews; overview < overviews + count; overview++) {
      if (overview->count == 0)
        table_cell(table, "-");
      else if (row < 2)
        table_cell(table, "%+.1f%%", 100 * (row ? overview->maximum : overview->minimum));
      else
        add_percent(table, overview->geometric_mean, overview->has_interval, overview->margin,
                    after_baseline);
    }
  }
}

static void show(const struct style *style, char *heading, struct table *table,
                 struct overview *overviews) {
  style->heading(heading);
  style->table(table);
  putchar('\n');
  table_free(table);
  free(overviews);
  free(heading);
}

static void show_summary(const struct comparison *comparison, size_t set,
                         const struct style *style) {
  size_t count = 0;
  const char *quality = "";
  struct table table = {.columns = json_object_size(comparison->metrics) + 1};
  struct overview *overviews = need(calloc(table.columns, sizeof *overviews));
  table_row(&table, "Program");
  FOR_EACH_KEY(metric, comparison->metrics) {
    table_cell(&table, "%s", metric);
    overviews[count++] = comparison_overview(comparison, set, metric);
    quality = quality[0] ? quality : comparison_quality(comparison, metric);
  }
  FOR_EACH_KEY(program, comparison->programs) {
    table_row(&table, "%s", program);
    FOR_EACH_KEY(metric, comparison->metrics) {
      add_change(&table, comparison, set, program, metric, false);
    }
  }
  add_overviews(&table, overviews, count, false);
  show(style,
       format_text("Summary%s: %s against %s", quality, comparison->sets[set].label,
                   comparison->sets[0].label),
       &table, overviews);
}

static struct digits rounded(double events) {
  return with_commas((uint64_t)fmin(round(fabs(events)), 1e19));
}

/* The length of the folders that all the sets' paths begin with. */
static size_t common_folders(const struct comparison *comparison) {
  const char *first = comparison->sets[0].label;
  size_t common = 0;
  for (size_t at = 0; first[at]; at++) {
    for (size_t set = 0; set < comparison->set_count; set++)
      if (comparison->sets[set].label[at] != first[at] || !comparison->sets[set].label[at + 1])
        return common;
    if (first[at] == '/')
      common = at + 1;
  }
  return common;
}

static void show_metric(const struct comparison *comparison, const char *metric,
                        const struct style *style) {
  struct table table = {.columns = comparison->set_count + 1};
  struct overview *overviews = need(calloc(comparison->set_count, sizeof *overviews));
  table_row(&table, "Program");
  for (size_t set = 0; set < comparison->set_count; set++)
    table_cell(&table, "%s", comparison->sets[set].label + common_folders(comparison));
  FOR_EACH_KEY(program, comparison->programs) {
    struct series base = results_series(comparison->sets, program, metric);
    table_row(&table, "%s", program);
    table_cell(&table, "%s", base.problem ? "-" : rounded(base.sample.mean).text);
    for (size_t set = 1; set < comparison->set_count; set++)
      add_change(&table, comparison, set, program, metric, true);
  }
  for (size_t set = 1; set < comparison->set_count; set++) {
    overviews[set - 1] = comparison_overview(comparison, set, metric);
    size_t in_mean = overviews[set - 1].in_mean, programs = json_object_size(comparison->programs);
    if (in_mean > 0 && in_mean < programs)
      add_note(format_text("The geometric mean of %s in %s is over %zu of the %zu programs.",
                           metric, comparison->sets[set].label, in_mean, programs));
  }
  add_overviews(&table, overviews, comparison->set_count - 1, true);
  show(style, format_text("%s%s", metric, comparison_quality(comparison, metric)), &table,
       overviews);
}

static void show_moves(const struct comparison *comparison, size_t set, const char *program,
                       const struct style *style) {
  enum { MOVES_SHOWN = 12 };
  struct moves moves = comparison_moves(comparison, set, program);
  if (moves.basis && moves.count == 0)
    add_note(format_text(
        "Profiles of %s in %s: %s.", program, comparison->sets[set].label,
        moves.problem[0] ? moves.problem : "no function moved by more than the error of sampling"));
  if (moves.count == 0)
    return;
  struct table table = {.columns = 5};
  table_row(&table, "Function");
  static const char *const headings[] = {"Phase", "Before", "After", "Change"};
  for (size_t i = 0; i < COUNT_OF(headings); i++)
    table_cell(&table, "%s", headings[i]);
  for (const struct move *move = moves.all;
       move < moves.all + moves.count && move < moves.all + MOVES_SHOWN; move++) {
    char *name = format_text("%s", move->function);
    text_shorten(name, PAGE_WIDTH);
    table_row(&table, "%s", name);
    free(name);
    table_cell(&table, "%s", move->phase);
    table_cell(&table, "%s", rounded(move->before).text);
    table_cell(&table, "%s", rounded(move->after).text);
    table_cell(&table, "%c%s", move->after > move->before ? '+' : '-',
               rounded(move->after - move->before).text);
  }
  free(moves.all);
  show(style,
       format_text("Functions that moved in %s, by samples of %s: %s", program, moves.basis,
                   comparison->sets[set].label),
       &table, NULL);
}

static void show_all(const struct comparison *comparison, const struct style *style) {
  notes = need(json_object());
  for (size_t set = 1; set < comparison->set_count; set++)
    show_summary(comparison, set, style);
  FOR_EACH_KEY(metric, comparison->metrics) {
    show_metric(comparison, metric, style);
  }
  for (size_t set = 1; set < comparison->set_count; set++)
    FOR_EACH_KEY(program, comparison->programs) {
      show_moves(comparison, set, program, style);
    }
  style->note("± is the 95% interval, ~ a change within noise, and ? one of single runs, whose "
              "noise is unknown.");
  FOR_EACH_KEY(note, notes) {
    style->note(note);
  }
  json_decref(notes);
  warnings_tell(comparison->sets, comparison->set_count, style->note);
}

static void text_heading(const char *text) {
  print_line("%s", text);
  putchar('\n');
}

static void text_table(const struct table *table) {
  table_print(table, stdout);
}

static void text_note(const char *text) {
  paragraph_print(stdout, 0, 2, text);
}

void write_text(const struct comparison *comparison) {
  show_all(comparison, &(struct style){text_heading, text_table, text_note});
}

static void markdown_text(const char *text) {
  char *printable = text_make_printable(format_text("%s", text ? text : ""));
  for (const char *at = printable; *at; at++)
    printf("%s%c", strchr("\\`*_[]<>|~&#!$@", *at) ? "\\" : "", *at);
  free(printable);
}

static void markdown_heading(const char *text) {
  printf("### ");
  markdown_text(text);
  printf("\n\n");
}

static void markdown_table(const struct table *table) {
  for (size_t row = 0; row < table->rows; row++) {
    for (size_t column = 0; column < table->columns; column++) {
      printf("| ");
      markdown_text(table->cells[row * table->columns + column]);
      putchar(' ');
    }
    printf("|\n");
    for (size_t column = 0; row == 0 && column <= table->columns; column++)
      printf("%s", column == 0 ? "|---" : column < table->columns ? "|--:" : "|\n");
  }
}

static void markdown_note(const char *text) {
  printf("- ");
  markdown_text(text);
  putchar('\n');
}

void write_markdown(const struct comparison *comparison) {
  show_all(comparison, &(struct style){markdown_heading, markdown_table, markdown_note});
}
