#include "core/device/cuda/library.h"

#include <cuda.h>
#include <glob.h>
#include <stdio.h>

static latune_status add_folders(const char *list, const char *file, struct words *paths) {
  latune_status status;
  struct words folders = {0};
  CHECK(words_split(&folders, list ? list : "", ":"));
  for (size_t i = 0; i < folders.count; i++)
    CHECK(words_format(paths, "%s/%s", folders.items[i], file));
done:
  words_free(&folders);
  return status;
}

latune_status library_places(const char *name, int major, const char *build_directory,
                             struct words *paths) {
  latune_status status = LATUNE_OK;
  const char *home = getenv("CUDA_HOME");
  char file[64], pattern[128];
  glob_t found;
  snprintf(file, sizeof file, "lib%s.so.%d", name, major);
  TRY(words_add(paths, file));
  TRY(add_folders(getenv("LATUNE_CUDA_PATH"), file, paths));
  if (*build_directory) TRY(words_format(paths, "%s/%s", build_directory, file));
  if (home && *home) TRY(words_format(paths, "%s/lib64/%s", home, file));
  snprintf(pattern, sizeof pattern, "/usr/local/cuda-%d.*/lib64/%s", major, file);
  if (glob(pattern, 0, NULL, &found) != 0) return LATUNE_OK;
  for (size_t i = found.gl_pathc; i-- > 0 && status == LATUNE_OK;)
    status = words_add(paths, found.gl_pathv[i]);
  globfree(&found);
  return status;
}

#ifdef LATUNE_CUPTI_DIRECTORY
latune_status library_load_cupti(const struct library_symbol *symbols, size_t count, void *table) {
  struct words paths = {0};
  bool loaded = false;
  const latune_status status =
      library_places("cupti", CUDA_VERSION / 1000, LATUNE_CUPTI_DIRECTORY, &paths);
  for (size_t i = 0; !loaded && i < paths.count; i++)
    loaded = library_load_path(paths.items[i], symbols, count, table) == LATUNE_OK;
  words_free(&paths);
  TRY(status);
  return loaded ? LATUNE_OK
                : FAIL(LATUNE_ERROR_UNAVAILABLE,
                       "that needs libcupti.so.%d, of version 12.6.80 or later, on LD_LIBRARY_PATH",
                       CUDA_VERSION / 1000);
}
#endif
