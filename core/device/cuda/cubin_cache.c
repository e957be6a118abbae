#include "core/device/cuda/cubin_cache.h"

#include "core/device/cache.h"

#include <inttypes.h>
#include <stdio.h>

static void warn_once(struct cubin_cache *cache) {
  if (!atomic_exchange(&cache->warned, true))
    log_line(cache->logger, LATUNE_LOG_WARNING,
             "kernel cache: %s; compiling instead (XDG_CACHE_HOME moves the cache)",
             error_message());
}

enum { NAME_BYTES = 128 };

static void look_up(struct cubin_cache *cache, const struct program *program, char name[NAME_BYTES],
                    struct cubin *cubin) {
  snprintf(name, NAME_BYTES, "%s-nvrtc%d.%d-%016" PRIx64, cache->compiler->target,
           cache->compiler->major, cache->compiler->minor, program_hash(HASH_START, program));
  if (cache_read(name, &cubin->data, &cubin->bytes) != LATUNE_OK) warn_once(cache);
}

bool cubin_cache_has(struct cubin_cache *cache, const struct program *program) {
  char name[NAME_BYTES];
  struct cubin cubin = {0};
  look_up(cache, program, name, &cubin);
  const bool found = cubin.data;
  free(cubin.data);
  return found;
}

latune_status cubin_cache_get(struct cubin_cache *cache, const struct program *program,
                              struct cubin *cubin) {
  char name[NAME_BYTES];
  look_up(cache, program, name, cubin);
  if (cubin->data) return LATUNE_OK;
  atomic_fetch_add(&cache->compiles, 1);
  TRY(compiler_compile(cache->compiler, program, cubin, NULL));
  if (cache_write(name, cubin->data, cubin->bytes) != LATUNE_OK) warn_once(cache);
  return LATUNE_OK;
}
