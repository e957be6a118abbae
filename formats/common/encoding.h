/* Imported text must be UTF-8, since it ends up in JSON, pages and plots. */
#pragma once

#include "core/base/basics.h"

/* Counts the bytes at the start of `text` that are UTF-8, up to any zero byte. Sets `*cut` if all
 * that follows them is the start of a character. */
latune_status utf8_length(const char *text, size_t bytes, size_t *length, bool *cut);
