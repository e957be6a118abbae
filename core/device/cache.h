/* Compiled code, kept in files under the user's cache directory. Any of them may be deleted at any
 * time, and several processes may use them at once. */
#pragma once

#include "core/base/basics.h"

/* Reads the entry called `name`. `*data` is NULL if there is none, and else the caller's to free.
 * An entry that is damaged is an error. */
latune_status cache_read(const char *name, char **data, size_t *bytes);

latune_status cache_write(const char *name, const char *data, size_t bytes);

/* Deletes the entries that were used longest ago until the rest fit in $LATUNE_CACHE_MIB, or else
 * in 1 GiB, and what killed writers left. A failure leaves the cache larger, and is not reported.
 */
void cache_trim(void);
