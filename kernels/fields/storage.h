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

/* Sets `*host` to zeroed host memory of the same layout, whose `data` the caller frees. */
latune_status storage_mirror(const struct storage *storage, struct records *host);

/* Element `index` of a host array of doubles or floats. */
static inline double host_read(const void *host, latune_precision precision, size_t index) {
  return precision == LATUNE_DOUBLE ? ((const double *)host)[index] : ((const float *)host)[index];
}

static inline void host_write(void *host, latune_precision precision, size_t index, double value) {
  if (precision == LATUNE_DOUBLE)
    ((double *)host)[index] = value;
  else
    ((float *)host)[index] = (float)value;
}

/* Checks the arguments that describe a host array. */
latune_status host_array_check(const void *host, latune_precision precision);
