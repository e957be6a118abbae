/* Which NVRTC to load, where several may be installed, and what to have it compile for. */
#include "core/base/words.h"
#include "core/device/cuda/compiler.h"
#include "core/device/cuda/library.h"

#include <dlfcn.h>
#include <stdio.h>

enum { OLDEST_MAJOR = 12, MOST_ARCHS = 64 };

static const struct library_symbol symbols[] = {
#define X(name) {#name, offsetof(struct compiler, name)},
    NVRTC_FUNCTIONS(X)
#undef X
};

latune_status compiler_load_path(const char *path, struct compiler *compiler) {
  Dl_info library;
  TRY(library_load_path(path, symbols, COUNT_OF(symbols), compiler));
  compiler->nvrtcVersion(&compiler->major, &compiler->minor);
  if (!dladdr((void *)compiler->nvrtcVersion, &library) ||
      !realpath(library.dli_fname, compiler->path))
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "cannot tell where %s is", path);
  return LATUNE_OK;
}

/* Sets the target: `arch` itself if the compiler knows it, and else PTX for the newest architecture
 * before it, which the driver then compiles. */
static latune_status aim(struct compiler *compiler, int arch) {
  int archs[MOST_ARCHS], count = 0, nearest = 0;
  compiler->nvrtcGetNumSupportedArchs(&count);
  if (count < 1 || count > MOST_ARCHS || compiler->nvrtcGetSupportedArchs(archs) != NVRTC_SUCCESS)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "%s lists no architectures", compiler->path);
  for (int i = 0; i < count; i++)
    if (archs[i] <= arch) nearest = MAX(nearest, archs[i]);
  if (!nearest)
    return FAIL(LATUNE_ERROR_UNAVAILABLE,
                "NVRTC %d.%d needs sm_%d or later, and not sm_%d; latune needs at least sm_70, a "
                "V100, with CUDA 12's NVRTC, which LATUNE_NVRTC may name",
                compiler->major, compiler->minor, archs[0], arch);
  snprintf(compiler->target, sizeof compiler->target, "%s_%d", nearest == arch ? "sm" : "compute",
           nearest);
  return LATUNE_OK;
}

static latune_status load_named(const char *path, int driver_major, int arch,
                                struct compiler *compiler) {
  if (compiler_load_path(path, compiler) != LATUNE_OK)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "LATUNE_NVRTC: %s", error_message());
  if (compiler->major < OLDEST_MAJOR || compiler->major > driver_major)
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "LATUNE_NVRTC names NVRTC %d.%d, which is %s",
                compiler->major, compiler->minor,
                compiler->major < OLDEST_MAJOR ? "older than 12.0" : "newer than the driver");
  return aim(compiler, arch);
}

latune_status compiler_choose(int driver_major, int arch, struct compiler *compiler) {
  latune_status status = LATUNE_OK;
  const char *named = getenv("LATUNE_NVRTC");
  struct words paths = {0};
  char refusal[ERROR_MESSAGE_BYTES];
  if (named && *named) return load_named(named, driver_major, arch, compiler);
  snprintf(refusal, sizeof refusal,
           "cannot load libnvrtc.so; install the CUDA toolkit, 12.0 or later and no newer than the "
           "driver, or name the library in LATUNE_NVRTC");
  *compiler->target = '\0';
  for (int major = driver_major; major >= OLDEST_MAJOR; major--)
    CHECK(library_places("nvrtc", major, LATUNE_NVRTC_DIRECTORY, &paths));
  for (size_t i = 0; i < paths.count && !text_starts_with(compiler->target, "sm_"); i++) {
    struct compiler candidate;
    if (compiler_load_path(paths.items[i], &candidate) != LATUNE_OK) continue;
    if (aim(&candidate, arch) != LATUNE_OK)
      snprintf(refusal, sizeof refusal, "%s", error_message());
    else if (!*compiler->target || text_starts_with(candidate.target, "sm_"))
      *compiler = candidate;
  }
  if (!*compiler->target) status = FAIL(LATUNE_ERROR_UNAVAILABLE, "%s", refusal);
done:
  words_free(&paths);
  return status;
}
