/* A buffer that a kernel gets as a tensor map. It is copied, checked and keyed as any buffer, and
 * its map is made at each launch, for whichever memory that launch is given. */
#pragma once

#include "core/expression/element.h"
#include "latune/custom.h"

enum { MAX_TENSOR_MAPS = 32, MAX_MAP_RANK = 5 };

enum map_setting { MAP_SHAPE, MAP_STRIDES, MAP_BOX, MAP_SWIZZLE, MAP_SETTINGS };

/* Axes are listed from the outermost, and strides are in elements. Zero is a plain pointer. */
struct tensor_map {
  char *expressions[MAP_SETTINGS]; /* NULL for those that are not given */
  unsigned rank;                   /* 0 until the shape and the strides have been worked out */
  uint64_t shape[MAX_MAP_RANK], strides[MAX_MAP_RANK];
};

/* The part of a map that knobs may set. */
struct map_tile {
  uint16_t box[MAX_MAP_RANK], swizzle_bytes;
};

/* Completes a map that has its rank and shape, and fails unless the copy engine can follow it.
 * Without `has_strides` it is dense. */
latune_status tensor_map_settle(struct tensor_map *map, enum element_type element,
                                bool has_strides);

/* Makes a tile of positive extents. One that the copy engine lacks is LATUNE_ERROR_LAUNCH. */
latune_status tensor_map_tile(const struct tensor_map *map, enum element_type element,
                              const int64_t *box, int64_t swizzle_bytes, struct map_tile *tile);

/* Fails unless a buffer is aligned for a map, and holds all that this reaches. */
latune_status tensor_map_check_memory(const struct tensor_map *map, enum element_type element,
                                      const latune_argument *buffer);

/* All that a device needs to make the map of the memory at `data`. */
latune_tensor_map tensor_map_at(const struct tensor_map *map, enum element_type element,
                                const struct map_tile *tile, const void *data);
