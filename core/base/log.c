#include "core/base/log.h"

#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void log_line(const struct logger *logger, latune_log_level level, const char *format, ...) {
  char text[ERROR_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (logger->callback)
    logger->callback(level, text, logger->user_data);
  else if (level == LATUNE_LOG_WARNING)
    fprintf(stderr, "latune: warning: %s\n", text);
}
