#include "cli/common/table.h"

#include "cli/common/messages.h"

#include <math.h>
#include <stdarg.h>

enum { MAX_COLUMNS = 16 };

void table_headings(struct table *table, const char *headings) {
  table->failed |= words_split(&table->cells, headings, ",") != LATUNE_OK;
}

void table_cell(struct table *table, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  table->failed |= words_add(&table->cells, text) != LATUNE_OK;
}

void table_number(struct table *table, int decimals, double value, const char *unit) {
  if (isfinite(value))
    table_cell(table, "%.*f%s", decimals, value, unit);
  else
    table_cell(table, "-");
}

static size_t characters(const char *text) {
  size_t count = 0;
  for (; *text; text++) count += (*text & 0xc0) != 0x80;
  return count;
}

static void print_row(FILE *file, const struct table *table, char *const *cells,
                      const size_t *widths) {
  size_t pending = 0; /* spaces, which are printed only if text follows them */
  for (size_t column = 0; table->alignment[column]; column++) {
    if (!widths[column]) continue;
    const size_t room = widths[column] - characters(cells[column]);
    const bool right = table->alignment[column] == 'r';
    pending += right ? room : 0;
    if (*cells[column]) {
      fprintf(file, "%*s", (int)pending, "");
      print_plain(file, cells[column], false);
      pending = 0;
    }
    pending += (right ? 0 : room) + 2;
  }
  fputc('\n', file);
}

latune_status table_write(struct table *table, FILE *file) {
  const size_t columns = strlen(table->alignment), count = table->failed ? 0 : table->cells.count;
  size_t widths[MAX_COLUMNS] = {0};
  for (size_t i = count; i-- > 0;)
    if (i >= columns || count == columns || widths[i])
      widths[i % columns] = MAX(widths[i % columns], characters(table->cells.items[i]));
  for (size_t i = 0; i + columns <= count; i += columns)
    print_row(file, table, table->cells.items + i, widths);
  words_free(&table->cells);
  return table->failed ? FAIL_MEMORY() : LATUNE_OK;
}
