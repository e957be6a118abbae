#include "core/base/library.h"

#include <dlfcn.h>

static latune_status find_symbols(void *library, const char *file,
                                  const struct library_symbol *symbols, size_t count, void *table) {
  for (size_t i = 0; i < count; i++) {
    void *address = dlsym(library, symbols[i].name);
    if (!address) return FAIL(LATUNE_ERROR_UNAVAILABLE, "%s lacks %s", file, symbols[i].name);
    memcpy((char *)table + symbols[i].offset, &address, sizeof address);
  }
  return LATUNE_OK;
}

latune_status library_load_path(const char *path, const struct library_symbol *symbols,
                                size_t count, void *table) {
  void *library = dlopen(path, RTLD_NOW);
  return library ? find_symbols(library, path, symbols, count, table)
                 : FAIL(LATUNE_ERROR_UNAVAILABLE, "cannot load %s", dlerror());
}
