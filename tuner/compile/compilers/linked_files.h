/* The user's libraries and objects among a linker's inputs. */
#pragma once

#include "core/base/basics.h"

/* Extends `*hash` by the name and content of each one in `trace`, the file of what `ld -t -t`
 * printed. The system's files, the compiler's own and those in `scratch` do not count. */
latune_status linked_files_hash(const char *trace, const char *scratch, uint64_t *hash);
