#include "advise/capture/library/modules.h"

#include "advise/capture/library/cubin_symbols.h"
#include "advise/capture/library/holders.h"

#include <pthread.h>

struct module {
  uint32_t id;
  CUmodule handle; /* NULL if it is not known */
  struct stored_file file, ptx;
  const char *content; /* NULL until it is needed */
  size_t bytes;
  bool is_loaded, is_used;
  struct module *earlier;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct module *latest;
static _Thread_local struct module *just_added;

void modules_add(const CUpti_ModuleResourceData *loaded) {
  latune_status status;
  struct module *module;
  if (NEW(module, 1) != LATUNE_OK) return;
  *module = (struct module){.id = loaded->moduleId, .bytes = loaded->cubinSize, .is_loaded = true};
  CHECK(store_add(STORED_CODE, loaded->pCubin, module->bytes, &module->file));
  pthread_mutex_lock(&lock);
  module->earlier = latest;
  latest = just_added = module;
  pthread_mutex_unlock(&lock);
  return;
done:
  free(module);
}

void modules_remove(const CUpti_ModuleResourceData *unloading) {
  pthread_mutex_lock(&lock);
  struct module *module = latest;
  while (module && !(module->is_loaded && module->id == unloading->moduleId))
    module = module->earlier;
  if (module) module->is_loaded = false;
  if (module && !module->is_used) store_delete(&module->file), store_delete(&module->ptx);
  pthread_mutex_unlock(&lock);
}

void modules_begin_load(void) { just_added = NULL; }

void modules_end_load(CUmodule handle, const void *image) {
  pthread_mutex_lock(&lock);
  if (just_added) just_added->handle = handle;
  if (just_added) holders_save_ptx(image, &just_added->ptx);
  pthread_mutex_unlock(&lock);
}

static bool has_kernel(struct module *module, const char *symbol) {
  struct cubin_symbol found;
  if (!module->content) module->content = store_map(&module->file);
  for (size_t i = 0; module->content && cubin_symbol_at(module->content, module->bytes, i, &found);
       i++)
    if (found.is_function && strcmp(found.name, symbol) == 0) return true;
  return false;
}

/* With no handle to go by, the latest is the likeliest, since the runtime loads a module for its
 * first launch. A wrong one fails its replay. */
latune_status modules_find(CUmodule handle, const char *symbol, struct cubin_file *cubin) {
  struct module *found = NULL;
  pthread_mutex_lock(&lock);
  for (int pass = 0; pass < 2; pass++)
    for (struct module *module = latest; module && !found; module = module->earlier)
      if (module->is_loaded && module->handle == (pass ? NULL : handle) &&
          has_kernel(module, symbol))
        found = module;
  if (found && !found->is_used) holders_list(&found->file, &found->ptx);
  if (found) found->is_used = true;
  pthread_mutex_unlock(&lock);
  if (!found)
    return FAIL(LATUNE_ERROR_UNAVAILABLE,
                "CUPTI did not hand over its code, or that did not fit in --limit");
  *cubin = (struct cubin_file){found->file.name, found->content, found->bytes};
  return LATUNE_OK;
}
