/* Calling a user's C function, whose parameters only its source knows. */
#pragma once

#include "core/base/text.h"
#include "core/base/words.h"

/* Finds the definition of `name` in preprocessed C, and writes what is to follow that source:
 * `latune_call`, which takes an array of pointers to the arguments; `latune_parameter_bytes`, which
 * ends with 0; `latune_symbols`, with each symbol's address and size; `latune_result`, where the
 * call leaves a number that is returned; and if it `asks_types`, what c_types_read needs. For C++,
 * whose templates find the parameters by themselves, `source` is NULL. The caller frees it. */
latune_status c_wrapper_write(const char *source, const char *name, const struct words *symbols,
                              bool asks_types, char **wrapper);
