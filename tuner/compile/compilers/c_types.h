/* Having the host's compiler put a function's types into its library, and reading them there. */
#pragma once

#include "core/device/binary.h"

/* Prints the lines that ask, which follow the wrapper's call. `list` is where the definition's
 * parameters open in `source`; for C++ both are NULL. */
void c_types_print_question(FILE *file, const char *source, const char *list);

/* Sets the parameters and the result of a binary that has its library, if that holds an answer. */
latune_status c_types_read(struct binary *binary, bool is_cxx);
