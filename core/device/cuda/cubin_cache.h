/* Compiled kernels, kept by content hash under the user's cache directory. */
#pragma once

#include "core/base/log.h"
#include "core/device/cuda/compiler.h"

#include <stdatomic.h>

/* Threads may share a cache. */
struct cubin_cache {
  const struct compiler *compiler;
  const struct logger *logger;
  atomic_bool warned;
  atomic_size_t compiles;
};

/* Reads the program's cubin, or compiles and stores it. A cache that is damaged or cannot be
 * written costs one warning and the time to compile. The caller frees `cubin->data`. */
latune_status cubin_cache_get(struct cubin_cache *cache, const struct program *program,
                              struct cubin *cubin);

/* Whether that would not compile. */
bool cubin_cache_has(struct cubin_cache *cache, const struct program *program);
