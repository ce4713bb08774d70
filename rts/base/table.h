/* A table of text cells. The first row is the heading, and the first column names the rows. */
#ifndef PAPIRTS_TABLE_H
#define PAPIRTS_TABLE_H

#include "base/message.h"

#include <stdint.h>
#include <stdio.h>

/* Start from {.columns = N}. Cells that could not be allocated print as empty. */
struct table {
  size_t columns, rows, capacity;
  size_t filled; /* cells of the last row */
  char **cells;
};

/* Starts a row with its name. */
PRINTF_LIKE(2) void table_row(struct table *table, const char *format, ...);
PRINTF_LIKE(2) void table_cell(struct table *table, const char *format, ...);

/* Names on the left, figures on the right. Columns that do not fit the page go on in another block
 * below. */
void table_print(const struct table *table, FILE *stream);

void table_free(struct table *table);

/* 1234567 as "1,234,567". */
struct digits {
  char text[28];
};
struct digits with_commas(uint64_t number);

#endif
