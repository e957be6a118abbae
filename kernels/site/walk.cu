/* Which source and which tiles a warp works on, and in what order. */
#pragma once

#include "kernels/site/blas.h"

#define ALL_LANES 0xffffffffU

#if FIXED_FACTOR_ROWS
#include "kernels/site/batch.h"

typedef batch_arguments launch_arguments;

SITE_FUNCTION const blas_arguments &first_source(const batch_arguments &batch) {
  return batch.first;
}

/* Each row of the grid has a source. Lane i works out scalar i for its warp. */
SITE_FUNCTION blas_arguments own_source(const batch_arguments &batch) {
  const uint32_t source = batch.first.backwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
  const int lane = threadIdx.x % LANES;
  cplx scalars[MAX_SCALARS], own = make_cplx(0, 0);
  if (lane < FIXED_SCALARS) own = source_scalar(&batch, source, FIXED_SCALARS > 1 ? lane : 0);
  UNROLL
  for (int i = 0; i < FIXED_SCALARS; i++)
    scalars[i] = make_cplx(__shfl_sync(ALL_LANES, own.re, i), __shfl_sync(ALL_LANES, own.im, i));
  return source_arguments(nullptr, &batch, source, scalars);
}
#else
typedef blas_arguments launch_arguments;

SITE_FUNCTION const blas_arguments &first_source(const blas_arguments &only) { return only; }
SITE_FUNCTION const blas_arguments &own_source(const blas_arguments &only) { return only; }
#endif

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
