/* The pointers that lie inside a capture's regions. */
#pragma once

#include "advise/capture/region.h"
#include "core/data/arguments.h"

/* Appends them in order, once the regions have their types. A link's value and buffer are both
 * regions, and the latter is no longer const. The caller frees the list, whatever the result. */
latune_status links_find(struct captured_region *regions, size_t count, struct address **links,
                         size_t *link_count);
