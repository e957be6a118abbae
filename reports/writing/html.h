/* Writing HTML in which text from a database stays text. */
#pragma once

#include "core/base/text.h"

/* Like fprintf with only %s, which is escaped; %zu; %.Nf, which shows NaN as a dash; %.Ng; and %%.
 */
void html_print(FILE *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Copies in a file from reports/assets. */
void html_include(FILE *page, const char *path);

/* Starts a page. html_close ends it and reports any failed write. Style and script are inside it,
 * so it works offline. */
latune_status html_open(const char *path, const char *title, FILE **page);
latune_status html_close(FILE *page, latune_status status);
