#include "core/data/tensor_map.h"

#include <inttypes.h>

/* The limits of cuTensorMapEncodeTiled. They hold on the CPU device too. */
enum { ALIGNMENT_BYTES = 16, MOST_BOX_EXTENT = 256 };
static const uint64_t MOST_EXTENT = (uint64_t)1 << 32, STRIDE_LIMIT_BYTES = (uint64_t)1 << 40;

latune_status tensor_map_settle(struct tensor_map *map, enum element_type element,
                                bool has_strides) {
  const size_t bytes = element_bytes(element), unit = ALIGNMENT_BYTES / bytes;
  double dense = 1;
  if (element == ELEMENT_LONG_DOUBLE)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a tensor map cannot hold %s", element_name(element));
  for (size_t d = map->rank; d-- > 0; dense = (double)map->strides[d] * (double)map->shape[d]) {
    const bool is_last = d + 1 == map->rank;
    uint64_t *stride = &map->strides[d];
    if (!map->shape[d] || map->shape[d] > MOST_EXTENT)
      return FAIL(LATUNE_ERROR_ARGUMENT, "a tensor map's extents are from 1 to 2^32");
    /* No step is taken along an axis of one element, so libraries give it any stride. */
    if (!has_strides || map->shape[d] == 1) *stride = (uint64_t)fmin(dense, 0x1p62);
    if (map->shape[d] == 1 && !is_last) *stride = divide_up(*stride, unit) * unit;
    if (is_last && *stride != 1)
      return FAIL(LATUNE_ERROR_ARGUMENT, "a tensor map's last axis must be contiguous");
    if (!is_last && (*stride % unit || *stride >= STRIDE_LIMIT_BYTES / bytes))
      return FAIL(LATUNE_ERROR_ARGUMENT,
                  "a tensor map's strides must be multiples of %d bytes below 2^40, and one is "
                  "%" PRIu64 " elements of %zu; pad the rows",
                  ALIGNMENT_BYTES, *stride, bytes);
  }
  return LATUNE_OK;
}

latune_status tensor_map_tile(const struct tensor_map *map, enum element_type element,
                              const int64_t *box, int64_t swizzle_bytes, struct map_tile *tile) {
  const int64_t row_bytes = box[map->rank - 1] * (int64_t)element_bytes(element);
  *tile = (struct map_tile){.swizzle_bytes = (uint16_t)swizzle_bytes};
  for (size_t d = 0; d < map->rank; d++) {
    if (box[d] > MOST_BOX_EXTENT)
      return FAIL(LATUNE_ERROR_LAUNCH, "a box has the extent %" PRId64 ", and can have at most %d",
                  box[d], MOST_BOX_EXTENT);
    tile->box[d] = (uint16_t)box[d];
  }
  if (swizzle_bytes && swizzle_bytes != 32 && swizzle_bytes != 64 && swizzle_bytes != 128)
    return FAIL(LATUNE_ERROR_LAUNCH, "a swizzle is 0, 32, 64 or 128 bytes, and not %" PRId64,
                swizzle_bytes);
  if (row_bytes % ALIGNMENT_BYTES)
    return FAIL(LATUNE_ERROR_LAUNCH,
                "a box's rows have %" PRId64 " bytes, which is no multiple of %d", row_bytes,
                ALIGNMENT_BYTES);
  if (swizzle_bytes && row_bytes > swizzle_bytes)
    return FAIL(LATUNE_ERROR_LAUNCH,
                "a box's rows have %" PRId64 " bytes, which is more than its swizzle of %" PRId64,
                row_bytes, swizzle_bytes);
  return LATUNE_OK;
}

latune_status tensor_map_check_memory(const struct tensor_map *map, enum element_type element,
                                      const latune_argument *buffer) {
  double elements = 1; /* a real cannot wrap, and is exact for any memory that exists */
  for (size_t d = 0; d < map->rank; d++)
    elements += (double)(map->shape[d] - 1) * (double)map->strides[d];
  const double needed = elements * (double)element_bytes(element);
  const size_t given = buffer->data ? buffer->bytes : 0;
  if ((uintptr_t)buffer->data % ALIGNMENT_BYTES)
    return FAIL(LATUNE_ERROR_ARGUMENT, "a tensor map's memory must start at a multiple of %d bytes",
                ALIGNMENT_BYTES);
  if (needed <= (double)given) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT, "its tensor map reaches %.0f bytes, and it has %zu", needed,
              given);
}

latune_tensor_map tensor_map_at(const struct tensor_map *map, enum element_type element,
                                const struct map_tile *tile, const void *data) {
  latune_tensor_map made = {.data = (void *)data,
                            .rank = map->rank,
                            .element_bytes = (uint32_t)element_bytes(element),
                            .swizzle_bytes = tile->swizzle_bytes};
  for (size_t d = 0; d < map->rank; d++)
    made.shape[d] = map->shape[d], made.strides[d] = map->strides[d], made.box[d] = tile->box[d];
  return made;
}
