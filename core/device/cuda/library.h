/* Loading the toolkit's libraries at run time, so that one binary also runs where they are absent.
 */
#pragma once

#include "core/base/text.h"

/* A function to look up, and the offset of its pointer in a table. */
struct library_symbol {
  const char *name;
  size_t offset;
};

/* Adds the places where lib<name>.so.<major> may be, in the order to try: the loader's path, the
 * folders in $LATUNE_CUDA_PATH, where the build found it, $CUDA_HOME, and the toolkits under
 * /usr/local, the newest first. */
latune_status library_places(const char *name, int major, const char *build_directory,
                             struct words *paths);

/* Opens the library at `path`, and fills `table`. It stays loaded: these register exit handlers. */
latune_status library_load_path(const char *path, const struct library_symbol *symbols,
                                size_t count, void *table);
