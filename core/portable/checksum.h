/* A checksum of device memory, so that outputs are compared with no second copy of them. */
#pragma once

#include "core/portable/random.h"

struct checksum_arguments {
  const uint32_t *words;
  uint64_t count;
  uint64_t *total;
  uint32_t items; /* each takes every `items`-th run of `run` words */
  uint32_t run;
};

SITE_FUNCTION void checksum_item(const int *fixed, const struct checksum_arguments *arguments,
                                 uint32_t item) {
  (void)fixed;
  const uint64_t run = arguments->run, count = arguments->count;
  uint64_t sum = 0;
  for (uint64_t first = item * run; first < count; first += arguments->items * run)
    for (uint64_t i = first; i < first + run && i < count; i++)
      sum += scramble(i * 0x9e3779b97f4a7c15ULL + arguments->words[i]);
  atomic_add(arguments->total, sum);
}

ITEM_KERNEL(checksum, struct checksum_arguments, checksum_item)
