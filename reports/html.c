#include "reports/html.h"

#include "core/embedded.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>

extern const struct embedded_file report_files[];

static void print_escaped(FILE *page, const char *text) {
  for (; *text; text++)
    if (strchr("<>&\"'", *text))
      fprintf(page, "&#%d;", *text);
    else
      fputc(*text, page);
}

void html_print(FILE *page, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++)
    if (*format != '%' || *++format == '%')
      fputc(*format, page);
    else if (*format == 's')
      print_escaped(page, va_arg(arguments, const char *));
    else
      fprintf(page, "%zu", va_arg(arguments, size_t));
  va_end(arguments);
}

void html_number_cell(FILE *page, int decimals, double value, const char *unit) {
  if (isfinite(value))
    fprintf(page, "<td class=number>%.*f%s</td>", decimals, value, unit);
  else
    fputs("<td class=number>–</td>", page);
}

latune_status html_open(const char *path, const char *title, FILE **page) {
  *page = fopen(path, "we");
  if (!*page) return FAIL(LATUNE_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
  html_print(*page, embedded_text(report_files, "reports/assets/head.html"), title);
  fprintf(*page, "<style>\n%s</style>\n<body>\n",
          embedded_text(report_files, "reports/assets/style.css"));
  return LATUNE_OK;
}

latune_status html_close(FILE *page, latune_status status) {
  fputs("</body>\n</html>\n", page);
  const bool failed = ferror(page);
  if ((fclose(page) != 0 || failed) && status == LATUNE_OK)
    return FAIL(LATUNE_ERROR_FILE, "cannot write the report: %s", strerror(errno));
  return status;
}
