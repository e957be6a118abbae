/* Where the toolkit's libraries may be. */
#pragma once

#include "core/base/library.h"
#include "core/base/text.h"
#include "core/base/words.h"

/* Adds the places where lib<name>.so.<major> may be, in the order to try: the loader's path, the
 * folders in $LATUNE_CUDA_PATH, where the build found it, $CUDA_HOME, and the toolkits under
 * /usr/local, the newest first. */
latune_status library_places(const char *name, int major, const char *build_directory,
                             struct words *paths);

/* Fills `table` from the first CUPTI of the build's major version that has all those functions. */
latune_status library_load_cupti(const struct library_symbol *symbols, size_t count, void *table);
