"""Tunes the tile of a kernel that loads and stores through Hopper's tensor memory accelerator."""

import cupy
import latune
import numpy

SOURCE = r"""
#include <cuda.h>

__global__ void square(const __grid_constant__ CUtensorMap out,
                       const __grid_constant__ CUtensorMap in) {
  __shared__ __align__(128) float tile[TILE_Y * TILE_X];
  __shared__ unsigned long long loaded;
  const unsigned place = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&loaded);
  const int x = blockIdx.x * TILE_X, y = blockIdx.y * TILE_Y;

  // One thread asks for the whole tile, and the barrier counts its bytes in.
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 1;"
                 "fence.proxy.async;"
                 "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                 "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%2], [%3, {%4, %5}], [%0];"
                 :: "r"(barrier), "n"(TILE_Y * TILE_X * 4), "r"(place), "l"(&in), "r"(x), "r"(y)
                 : "memory");
  __syncthreads();
  for (int done = 0; !done;)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0;"
                 "selp.b32 %0, 1, 0, p; }" : "=r"(done) : "r"(barrier) : "memory");

  for (int i = threadIdx.x; i < TILE_Y * TILE_X; i += block_size_x) tile[i] *= tile[i];

  // The copy engine has to see those stores. It leaves out what lies past the array's edges.
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                 "cp.async.bulk.commit_group;"
                 "cp.async.bulk.wait_group 0;"
                 :: "l"(&out), "r"(x), "r"(y), "r"(place) : "memory");
}"""
KNOBS = {"block_size_x": [128, 256], "TILE_X": [32, 128], "TILE_Y": [8, 32, 64]}
BOX = ("TILE_Y", "TILE_X")  # in the order of the array's axes

square = latune.Kernel(
    "square", SOURCE, KNOBS, grid_div_x=["TILE_X"], grid_div_y=["TILE_Y"], outputs=[0]
)
height, width = 3000, 5000
values = numpy.random.default_rng(1).random((height, width), numpy.float32)
matrix, out = cupy.asarray(values), cupy.empty(values.shape, cupy.float32)
square((width, height), latune.TensorMap(out, BOX), latune.TensorMap(matrix, BOX))
numpy.testing.assert_array_equal(out.get(), values * values)
print(square.info())
