/* A copy by a kernel, which reaches all of a GPU's mapped memory. The driver's own copies stop at
 * the ends of an allocation. */
#pragma once

#include "core/portable/platform.h"

struct move_arguments {
  unsigned char *to;
  const unsigned char *from;
  uint32_t items;
};

SITE_FUNCTION void move_item(const int *fixed, const struct move_arguments *arguments,
                             uint32_t item) {
  (void)fixed;
  arguments->to[item] = arguments->from[item];
}

ITEM_KERNEL(move_bytes, struct move_arguments, move_item)
