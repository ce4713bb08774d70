/* Builds and prints tables. */
#include "base/table.h"

#include "base/paragraph.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A longer name gets a line of its own. */
enum { GAP = 2, MAX_NAME_WIDTH = 40 };

__attribute__((format(printf, 2, 0))) static void add_cell(struct table *table, const char *format,
                                                           va_list arguments) {
  if (table->rows == 0 || table->filled >= table->columns)
    return;
  char **cell = &table->cells[(table->rows - 1) * table->columns + table->filled++];
  if (vasprintf(cell, format, arguments) < 0)
    *cell = NULL;
  else
    text_make_printable(*cell);
}

void table_row(struct table *table, const char *format, ...) {
  table->filled = table->columns;
  if (table->rows == table->capacity) {
    size_t capacity = 2 * table->capacity + 16;
    char **cells = reallocarray(table->cells, capacity * table->columns, sizeof *cells);
    if (!cells)
      return;
    table->cells = cells;
    table->capacity = capacity;
  }
  memset(&table->cells[table->rows++ * table->columns], 0, table->columns * sizeof(char *));
  table->filled = 0;
  va_list arguments;
  va_start(arguments, format);
  add_cell(table, format, arguments);
  va_end(arguments);
}

void table_cell(struct table *table, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_cell(table, format, arguments);
  va_end(arguments);
}

static const char *cell_at(const struct table *table, size_t row, size_t column) {
  const char *cell = table->cells[row * table->columns + column];
  return cell ? cell : "";
}

/* In characters, taking the text for UTF-8. */
static int width_of(const char *text) {
  int width = 0;
  for (; *text; text++)
    width += (*text & 0xc0) != 0x80;
  return width;
}

static void print_row(const struct table *table, FILE *stream, size_t row, size_t first, size_t end,
                      const int *widths) {
  while (end > first && !cell_at(table, row, end - 1)[0])
    end--;
  const char *name = cell_at(table, row, 0);
  if (end == first && first > 1 && name[0]) /* it has nothing in this further block */
    return;
  (void)fputs(name, stream);
  int padding = widths[0] - width_of(name);
  if (padding < 0 && end > first) {
    (void)fputc('\n', stream);
    padding = widths[0];
  }
  for (size_t column = first; column < end; column++, padding = 0) {
    const char *cell = cell_at(table, row, column);
    (void)fprintf(stream, "%*s%s", padding + GAP + widths[column] - width_of(cell), "", cell);
  }
  (void)fputc('\n', stream);
}

void table_print(const struct table *table, FILE *stream) {
  int *widths = calloc(table->columns, sizeof *widths);
  if (!widths)
    return;
  for (size_t row = 0; row < table->rows; row++)
    for (size_t column = 0; column < table->columns; column++) {
      int width = width_of(cell_at(table, row, column));
      if (column > 0 || width <= MAX_NAME_WIDTH)
        widths[column] = MAX(widths[column], width);
    }
  size_t first = 1;
  do {
    size_t end = first;
    for (int used = widths[0];
         end < table->columns && (end == first || used + GAP + widths[end] <= PAGE_WIDTH); end++)
      used += GAP + widths[end];
    if (first > 1)
      (void)fputc('\n', stream);
    for (size_t row = 0; row < table->rows; row++)
      print_row(table, stream, row, first, end, widths);
    first = end;
  } while (first < table->columns);
  free(widths);
}

void table_free(struct table *table) {
  for (size_t i = 0; i < table->rows * table->columns; i++)
    free(table->cells[i]);
  free(table->cells);
  *table = (struct table){0};
}

struct digits with_commas(uint64_t number) {
  struct digits result = {{0}};
  char plain[24];
  TEXT_SET(plain, "%" PRIu64, number);
  char *out = result.text;
  for (size_t i = 0, length = strlen(plain); i < length; i++) {
    if (i > 0 && (length - i) % 3 == 0)
      *out++ = ',';
    *out++ = plain[i];
  }
  return result;
}
