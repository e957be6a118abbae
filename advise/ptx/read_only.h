/* The loads of a kernel that may take the read-only path, as `const __restrict__` would let them.
 */
#pragma once

#include "advise/ptx/origins.h"

/* Zero has no loads. The caller frees the places. */
struct read_only_loads {
  size_t *places; /* in the module's text, in order: where ".nc" goes */
  size_t count;
  origin_set pointers; /* the arguments' that they read through */
};

/* Finds the plain loads from allocations that nothing in the kernel can write. If it cannot be told
 * what the kernel writes, that is LATUNE_ERROR_COMPILE with the reason, and there are none. */
latune_status read_only_find(const struct ptx_module *module, const struct ptx_function *kernel,
                             const struct ptx_arguments *arguments, struct read_only_loads *loads);
