/* Synthetic kernels for test_hopper_gpu.py. A load that never ends traps, so that no test hangs. */
#include <cuda.h>

#ifndef TILE_X
#define TILE_X 32
#endif
#ifndef TILE_Y
#define TILE_Y 8
#endif
#ifndef SWIZZLE
#define SWIZZLE 0
#endif

/* Loads the block's box of a map with three axes. */
__device__ void load(void *tile, unsigned bytes, const CUtensorMap *map) {
  __shared__ unsigned long long loaded;
  const unsigned place = __cvta_generic_to_shared(tile),
                 barrier = __cvta_generic_to_shared(&loaded);
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 1;"
                 "fence.proxy.async;"
                 "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                 "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%2], [%3, {%4, %5, %6}], [%0];" ::"r"(barrier),
                 "r"(bytes), "r"(place), "l"(map), "r"(blockIdx.x * TILE_X),
                 "r"(blockIdx.y * TILE_Y), "r"(blockIdx.z)
                 : "memory");
  __syncthreads();
  const long long start = clock64();
  for (int done = 0; !done;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0;"
                 "selp.b32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier)
                 : "memory");
    if (!done && clock64() - start > 4000000000) __trap();
  }
}

/* Copies 16-bit elements to a dense array. The swizzle that it undoes has to be the map's. The
 * first parameter leaves the map to be aligned. */
__global__ void gather(unsigned short *out, const __grid_constant__ CUtensorMap in, int width,
                       int height) {
  __shared__ __align__(1024) unsigned short tile[TILE_Y * TILE_X];
  load(tile, sizeof tile, &in);
  for (int i = threadIdx.x; i < TILE_Y * TILE_X; i += blockDim.x) {
    const int x = blockIdx.x * TILE_X + i % TILE_X, y = blockIdx.y * TILE_Y + i / TILE_X;
    const int chunk = SWIZZLE ? i / 64 % (SWIZZLE / 16) : 0;
    if (x < width && y < height) out[(blockIdx.z * height + y) * width + x] = tile[i ^ chunk * 8];
  }
}

/* Adds `in` to `sums`, so that every launch shows. With MANNER 1 it drops the signs, and with 2 it
 * is slow. */
__global__ void add(const __grid_constant__ CUtensorMap sums,
                    const __grid_constant__ CUtensorMap in, float *firsts) {
  __shared__ __align__(128) float tile[TILE_Y * TILE_X];
  load(tile, sizeof tile, &in);
  if (firsts && threadIdx.x == 0)
    firsts[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] = *tile;
#if MANNER == 1
  for (int i = threadIdx.x; i < TILE_Y * TILE_X; i += blockDim.x) tile[i] = fabsf(tile[i]);
#elif MANNER == 2
  for (const long long start = clock64(); clock64() - start < 100000;) {
  }
#endif
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("cp.reduce.async.bulk.tensor.3d.global.shared::cta.add.bulk_group"
                 " [%0, {%1, %2, %3}], [%4];"
                 "cp.async.bulk.commit_group;"
                 "cp.async.bulk.wait_group 0;" ::"l"(&sums),
                 "r"(blockIdx.x * TILE_X), "r"(blockIdx.y * TILE_Y), "r"(blockIdx.z),
                 "r"((unsigned)__cvta_generic_to_shared(tile))
                 : "memory");
}

#ifdef BLOCKS
/* Writes ones if its cluster has that many blocks. */
__global__ void clustered(int *out) {
  int blocks;
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
  out[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x] = 1 + blocks - BLOCKS;
}
#endif

#ifdef NEEDS_SM_90A
__global__ void fenced(int *out) {
  asm volatile("wgmma.fence.sync.aligned;");
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}
#endif
