/* The GPU's loop for element-wise kernels: each warp strides over tiles. */
#include "kernels/site/walk.cu"

extern "C" __global__ void elementwise(const __grid_constant__ launch_arguments launched) {
  double unused[MAX_SUMS];
  const warp_walk walk = walk_of(first_source(launched));
  await_previous_kernel();
  const blas_arguments &arguments = own_source(launched);
  DO_NOT_UNROLL
  for (uint32_t tile = walk.first; tile < walk.tiles; tile += walk.step)
    blas_lane(nullptr, FORMULA, &arguments, tile, threadIdx.x % LANES, unused);
}
