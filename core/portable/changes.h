/* Finding the part of some memory that differs from a copy of it, or from one repeated byte. */
#pragma once

#include "core/portable/pass.h"

struct changes_arguments {
  const void *now, *before; /* `before` may be NULL */
  uint64_t filling;         /* what each word was, in that case */
  uint64_t count;           /* of words */
  uint64_t *bounds; /* the complement of the first changed word, and one more than the last */
  uint32_t items, run;
  int word_bytes; /* 1 or 8 */
};

SITE_FUNCTION uint64_t word_at(const void *memory, int word_bytes, uint64_t index) {
  return word_bytes == 8 ? ((const uint64_t *)memory)[index]
                         : ((const unsigned char *)memory)[index];
}

SITE_FUNCTION void changes_item(const int *fixed, const struct changes_arguments *arguments,
                                uint32_t item) {
  (void)fixed;
  const int bytes = arguments->word_bytes;
  uint64_t start = 0, end = 0;
  FOR_EACH_OF_ITEM (i, item, arguments, arguments->count) {
    if (word_at(arguments->now, bytes, i) ==
        (arguments->before ? word_at(arguments->before, bytes, i) : arguments->filling))
      continue;
    if (!end) start = i;
    end = i + 1;
  }
  if (!end) return;
  atomic_max(&arguments->bounds[0], ~start);
  atomic_max(&arguments->bounds[1], end);
}

PASS_KERNEL(find_changes, struct changes_arguments, changes_item)
