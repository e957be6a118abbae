#include "core/base/csv.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

void csv_text(FILE *file, const char *text, char end) {
  const bool quoted = strpbrk(text, ",;\"\t\r\n");
  const char first = text[strspn(text, " ")];
  if (quoted) fputc('"', file);
  if (first && strchr("=+-@\t\r", first)) fputc('\'', file);
  for (; *text; text++) {
    if (*text == '"') fputc('"', file);
    fputc(*text, file);
  }
  if (quoted) fputc('"', file);
  fputc(end, file);
}

void csv_number(FILE *file, double value, char end) {
  if (isfinite(value)) fprintf(file, "%.15g", value);
  fputc(end, file);
}
