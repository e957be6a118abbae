/* The links of a split lattice. These are collective as in api/ranks.h, and do nothing on a context
 * with no grid. `gauge` is not read if `status` is a failure. */
#pragma once

#include "api/context.h"

/* Fails unless all ranks' fields have the same shape. */
latune_status links_compare(latune_context *context, latune_status status, const char *action,
                            const struct latune_gauge *gauge);

/* Replaces the planes that a field has gathered by those of the ranks behind, and waits. */
latune_status links_exchange(latune_context *context, latune_status status,
                             const struct latune_gauge *gauge);
