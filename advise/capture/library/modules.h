/* The cubins that the program has loaded. Any thread may call these. */
#pragma once

#include "advise/capture/library/calls.h"

void modules_add(const CUpti_ModuleResourceData *loaded);
void modules_remove(const CUpti_ModuleResourceData *unloading);

/* CUPTI numbers modules in its own way. So these go around a call that loads one, and tell which
 * handle the cubin got that was added meanwhile, and what it was loaded from. */
void modules_begin_load(void);
void modules_end_load(CUmodule handle, const void *image);

/* It lasts as long as the process. */
struct cubin_file {
  const char *name, *content;
  size_t bytes;
};

/* Finds a kernel's cubin, and keeps its file for good. */
latune_status modules_find(CUmodule handle, const char *symbol, struct cubin_file *cubin);
