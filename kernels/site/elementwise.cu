/* The GPU's loop for element-wise kernels: each warp strides over tiles. */
#include "kernels/site/blas.h"

extern "C" __global__ void elementwise(const __grid_constant__ blas_arguments arguments) {
  const uint32_t block_warps = blockDim.x / LANES, tiles = tile_count(nullptr, &arguments);
  double unused[MAX_SUMS];
  DO_NOT_UNROLL
  for (uint32_t tile = blockIdx.x * block_warps + threadIdx.x / LANES; tile < tiles;
       tile += gridDim.x * block_warps)
    blas_lane(nullptr, FORMULA, &arguments, tile, threadIdx.x % LANES, unused);
}
