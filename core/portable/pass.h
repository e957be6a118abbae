/* What the passes over a user's buffers share. It is apart from platform.h, since any change there
 * makes the built-in kernels' tunings stale. */
#pragma once

#include "core/portable/platform.h"

/* How a pass over some elements is dealt out: each item takes every `items`-th run of `run`. */
#define FOR_EACH_OF_ITEM(i, item, arguments, count)                                                \
  for (uint64_t first = (uint64_t)(item) * (arguments)->run; first < (count);                      \
       first += (uint64_t)(arguments)->items * (arguments)->run)                                   \
    for (uint64_t i = first; i < first + (arguments)->run && i < (count); i++)

/* The host includes a pass for its types too, and then has no use for the kernel. */
#ifdef __CUDACC__
#define PASS_KERNEL ITEM_KERNEL
#else
#define PASS_KERNEL __attribute__((unused)) ITEM_KERNEL
#endif
