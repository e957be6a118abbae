/* Public structs that start with their size, so that they can grow. */
#pragma once

#include "core/base/basics.h"

/* Copies a caller's struct, unless it is NULL, over the defaults in `ours`. One from a newer header
 * is refused. */
latune_status read_sized(const void *theirs, void *ours, const char *type);
