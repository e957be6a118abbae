/* Text and warnings for the terminal. */
#pragma once

#include "core/base/basics.h"
#include "core/base/log.h"

#include <stdio.h>

/* Prints text without its control characters, which a terminal would act on. */
void print_plain(FILE *file, const char *text, bool keep_newlines);

/* Prints a line of warning to standard error, likewise. */
void print_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the warnings of the layers below with print_warning. */
void print_logged(latune_log_level level, const char *message, void *unused);
extern const struct logger warning_printer;
