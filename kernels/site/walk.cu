/* Which tiles a warp works on, and in what order. */
#pragma once

#include "kernels/site/blas.h"

/* Going backwards `step` is negative, and the walk ends by wrapping round. */
struct warp_walk {
  uint32_t first, step, tiles;
};

/* A warp with several tiles has the same ones in both directions, since each half of Hopper's L2
 * keeps what its own SMs have read. */
SITE_FUNCTION warp_walk walk_of(const blas_arguments &arguments) {
  const uint32_t block_warps = blockDim.x / LANES, tiles = tile_count(nullptr, &arguments);
  const uint32_t warp = blockIdx.x * block_warps + threadIdx.x / LANES,
                 warps = gridDim.x * block_warps;
  if (!arguments.backwards || warp >= tiles) return {warp, warps, tiles};
  const uint32_t after = tiles - 1 - warp;
  return {warps >= tiles ? after : warp + after / warps * warps, -warps, tiles};
}
