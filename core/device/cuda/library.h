/* Loading the toolkit's libraries at run time, so that one binary also runs where they are absent.
 */
#pragma once

#include "core/base/basics.h"

/* A function to look up, and the offset of its pointer in a table. */
struct library_symbol {
  const char *name;
  size_t offset;
};

/* Opens lib<name>.so.<major>, from the loader's path or else from where the build found it, and
 * fills `table`. The library stays loaded: these register exit handlers. */
latune_status library_load(const char *name, int major, const char *build_directory,
                           const struct library_symbol *symbols, size_t count, void *table);

/* The same for the library at `path`. */
latune_status library_load_path(const char *path, const struct library_symbol *symbols,
                                size_t count, void *table);
