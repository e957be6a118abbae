/* Writing HTML in which text from a database stays text. */
#pragma once

#include "core/text.h"

/* Like fprintf with only %s, which is escaped, and %z, a size_t. */
void html_print(FILE *page, const char *format, ...);

/* A right-aligned table cell; a dash for NaN. */
void html_number_cell(FILE *page, int decimals, double value, const char *unit);

/* Starts a page, with its style sheet inside it. html_close ends it and reports any failed write.
 */
latune_status html_open(const char *path, const char *title, FILE **page);
latune_status html_close(FILE *page, latune_status status);
