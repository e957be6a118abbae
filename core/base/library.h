/* Loading a shared library's functions at run time, so that one binary also runs where it is
 * absent.
 */
#pragma once

#include "core/base/basics.h"

/* A function to look up, and the offset of its pointer in a table. */
struct library_symbol {
  const char *name;
  size_t offset;
};

/* Opens the library at `path`, and fills `table`. It stays loaded: these register exit handlers. */
latune_status library_load_path(const char *path, const struct library_symbol *symbols,
                                size_t count, void *table);
