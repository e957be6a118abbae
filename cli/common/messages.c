#include "cli/common/messages.h"

#include <stdarg.h>

void print_plain(FILE *file, const char *text, bool keep_newlines) {
  for (; *text; text++) {
    const bool control = (unsigned char)*text < ' ' || *text == 0x7f;
    fputc(!control || (keep_newlines && *text == '\n') ? *text : ' ', file);
  }
}

void print_warning(const char *format, ...) {
  char text[ERROR_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fputs("latune: warning: ", stderr);
  print_plain(stderr, text, false);
  fputc('\n', stderr);
}

void print_logged(latune_log_level level, const char *message, void *unused) {
  (void)unused;
  if (level == LATUNE_LOG_WARNING) print_warning("%s", message);
}

const struct logger warning_printer = {print_logged, NULL};
