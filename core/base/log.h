/* The only way that the library prints. */
#pragma once

#include "latune/types.h"

/* With no callback, warnings go to standard error and other lines nowhere. */
struct logger {
  latune_log_callback callback;
  void *user_data;
};

/* Formats one line and hands it to the logger. */
void log_line(const struct logger *logger, latune_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
