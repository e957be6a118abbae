#include "reports/writing/html.h"

#include "core/base/embedded.h"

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

static void print_number(FILE *page, int decimals, double value) {
  if (isfinite(value))
    fprintf(page, "%.*f", decimals, value);
  else
    fputs("–", page);
}

void html_print(FILE *page, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '%' || *++format == '%') {
      fputc(*format, page);
    } else if (*format == 's') {
      print_escaped(page, va_arg(arguments, const char *));
    } else if (*format == 'z') {
      fprintf(page, "%zu", va_arg(arguments, size_t));
      format += strlen("u");
    } else if (format[2] == 'g') {
      fprintf(page, "%.*g", format[1] - '0', va_arg(arguments, double));
      format += strlen("2g");
    } else {
      print_number(page, format[1] - '0', va_arg(arguments, double));
      format += strlen("2f");
    }
  }
  va_end(arguments);
}

void html_include(FILE *page, const char *path) { fputs(embedded_text(report_files, path), page); }

latune_status html_open(const char *path, const char *title, FILE **page) {
  *page = fopen(path, "we");
  if (!*page) return FAIL(LATUNE_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
  html_include(*page, "reports/assets/head.html");
  html_print(*page, "<title>%s</title>\n<style>\n", title);
  html_include(*page, "reports/assets/style.css");
  fputs("</style>\n<body>\n", *page);
  return LATUNE_OK;
}

latune_status html_close(FILE *page, latune_status status) {
  fputs("<script>\n", page);
  html_include(page, "reports/assets/tables.js");
  fputs("</script>\n</body>\n</html>\n", page);
  const bool failed = ferror(page);
  if ((fclose(page) != 0 || failed) && status == LATUNE_OK)
    return FAIL(LATUNE_ERROR_FILE, "cannot write the report: %s", strerror(errno));
  return status;
}
