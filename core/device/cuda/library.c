#include "core/device/cuda/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

static latune_status find_symbols(void *library, const char *file,
                                  const struct library_symbol *symbols, size_t count, void *table) {
  for (size_t i = 0; i < count; i++) {
    void *address = dlsym(library, symbols[i].name);
    if (!address)
      return FAIL(LATUNE_ERROR_UNAVAILABLE, "%s lacks %s; install a newer CUDA toolkit", file,
                  symbols[i].name);
    memcpy((char *)table + symbols[i].offset, &address, sizeof address);
  }
  return LATUNE_OK;
}

latune_status library_load(const char *name, int major, const char *build_directory,
                           const struct library_symbol *symbols, size_t count, void *table) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/lib%s.so.%d", build_directory, name, major);
  const char *file = path + strlen(build_directory) + 1;
  void *library = dlopen(file, RTLD_NOW);
  if (!library) library = dlopen(path, RTLD_NOW);
  if (library) return find_symbols(library, file, symbols, count, table);
  return FAIL(
      LATUNE_ERROR_UNAVAILABLE,
      "cannot load %s; install the CUDA %d toolkit, or add its libraries to LD_LIBRARY_PATH", file,
      major);
}

latune_status library_load_path(const char *path, const struct library_symbol *symbols,
                                size_t count, void *table) {
  void *library = dlopen(path, RTLD_NOW);
  return library ? find_symbols(library, path, symbols, count, table)
                 : FAIL(LATUNE_ERROR_UNAVAILABLE, "cannot load %s", dlerror());
}
