#include "cli/common/messages.h"

#include <stdarg.h>

static bool is_control(char c) { return (unsigned char)c < ' ' || c == 0x7f; }

/* Standard error has no buffer, so text goes out in as few pieces as it can. */
void print_plain(FILE *file, const char *text, bool keep_newlines) {
  while (*text) {
    size_t length = 0;
    while (!is_control(text[length]) || (keep_newlines && text[length] == '\n')) length++;
    fwrite(text, 1, length, file);
    text += length;
    if (*text) fputc(' ', file), text++;
  }
}

void print_warning(const char *format, ...) {
  char text[ERROR_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (char *at = text; *at; at++)
    if (is_control(*at)) *at = ' ';
  fprintf(stderr, "latune: warning: %s\n", text);
}

void print_logged(latune_log_level level, const char *message, void *unused) {
  (void)unused;
  if (level == LATUNE_LOG_WARNING) print_warning("%s", message);
}

const struct logger warning_printer = {print_logged, NULL};
