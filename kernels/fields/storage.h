/* Device memory laid out as kernels/site/record.h describes. */
#pragma once

#include "core/device/device.h"
#include "kernels/site/record.h"

struct storage {
  struct records records;
  size_t bytes;
  bool owned;
};

static inline size_t storage_bytes(uint32_t stride, int words, int blocks) {
  return sizeof(uint32_t) * stride * (size_t)words * (size_t)blocks;
}

/* The device code of this layer, for a program's `library`. */
extern const struct embedded_file site_files[];

/* Lays storage over `memory`, which stays the caller's, or over new zeroed memory if that is NULL.
 */
latune_status storage_create(struct device *device, uint32_t stride, size_t bytes, void *memory,
                             struct storage *storage);

/* Zeroed storage is allowed. */
void storage_destroy(struct device *device, struct storage *storage);
