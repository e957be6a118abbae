/* Aligned tables for the terminal. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"

/* Start one as {.alignment = "llr"}: a letter for each column, l or r. */
struct table {
  const char *alignment;
  struct words cells;
  bool failed;
};

/* Appends cells, which fill the rows from left to right. In `headings` they are comma-separated. */
void table_headings(struct table *table, const char *headings);
void table_cell(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A number and its unit, or a dash for NaN. */
void table_number(struct table *table, int decimals, double value, const char *unit);

/* Prints the table, without columns that are empty below the first row, and frees it. */
latune_status table_write(struct table *table, FILE *file);
static inline latune_status table_print(struct table *table) { return table_write(table, stdout); }
