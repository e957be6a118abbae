/* Telling whether two texts are the same C code. */
#pragma once

#include "core/base/basics.h"

/* Extends `hash` by a text's tokens. Comments, spacing and the paths in `#include "..."` do not
 * count, so the caller has to hash the included files too. */
uint64_t hash_source_code(uint64_t hash, const char *text);

/* Extends `hash` by a source's lines, so that line ends, empty lines and a byte-order mark do not
 * count. */
uint64_t hash_lines(uint64_t hash, const char *text);
