#include "core/cuda/cubin_cache.h"

#include "core/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { LARGEST_CUBIN_BYTES = 64 << 20 };

/* A file is the cubin and then its hash: the driver does not check what it is given to load. */
static latune_status read_entry(const char *path, struct cubin *cubin) {
  uint64_t stored;
  TRY(file_read(path, LARGEST_CUBIN_BYTES, &cubin->data, &cubin->bytes));
  if (cubin->bytes > sizeof stored) {
    cubin->bytes -= sizeof stored;
    memcpy(&stored, cubin->data + cubin->bytes, sizeof stored);
    if (stored == hash_bytes(HASH_START, cubin->data, cubin->bytes)) return LATUNE_OK;
  }
  free(cubin->data);
  cubin->data = NULL;
  return FAIL(LATUNE_ERROR_FILE, "%s is damaged", path);
}

static latune_status write_entry(const char *path, struct cubin *cubin) {
  const uint64_t hash = hash_bytes(HASH_START, cubin->data, cubin->bytes);
  char *longer = realloc(cubin->data, cubin->bytes + sizeof hash);
  TRY(ALLOCATED(longer));
  cubin->data = longer;
  memcpy(longer + cubin->bytes, &hash, sizeof hash);
  TRY(make_parents(path));
  return file_replace(path, longer, cubin->bytes + sizeof hash);
}

static void warn_once(struct cubin_cache *cache) {
  if (!atomic_exchange(&cache->warned, true))
    log_line(cache->logger, LATUNE_LOG_WARNING,
             "kernel cache: %s; compiling instead (XDG_CACHE_HOME moves the cache)",
             error_message());
}

latune_status cubin_cache_get(struct cubin_cache *cache, const struct program *program,
                              struct cubin *cubin) {
  latune_status status = LATUNE_OK;
  char name[128], *path = NULL;
  snprintf(name, sizeof name, "cubins/%s-nvrtc%d.%d-%016" PRIx64, cache->arch,
           cache->compiler->major, cache->compiler->minor, program_hash(HASH_START, program));
  if (user_path("XDG_CACHE_HOME", ".cache", name, &path) != LATUNE_OK) {
    warn_once(cache);
  } else if (access(path, F_OK) == 0) {
    if (read_entry(path, cubin) == LATUNE_OK) goto done;
    warn_once(cache);
  }
  atomic_fetch_add(&cache->compiles, 1);
  CHECK(compiler_compile(cache->compiler, program, cache->arch, cubin, NULL));
  if (path && write_entry(path, cubin) != LATUNE_OK) warn_once(cache);
done:
  free(path);
  return status;
}
