/* The GPU's loop for element-wise kernels: each warp strides over tiles. */
#include "kernels/site/walk.cu"

extern "C" __global__ void elementwise(const __grid_constant__ blas_arguments arguments) {
  double unused[MAX_SUMS];
  const warp_walk walk = walk_of(arguments);
  await_previous_kernel();
  DO_NOT_UNROLL
  for (uint32_t tile = walk.first; tile < walk.tiles; tile += walk.step)
    blas_lane(nullptr, FORMULA, &arguments, tile, threadIdx.x % LANES, unused);
}
