// A program for test_advise_capture_gpu.py. Its arguments name the scenes to play, in turn.
#ifndef __CUDACC_RTC__
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <string>
#include <vector>
#endif

#ifndef TILE
#define TILE 16
#endif

#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)

const int SIDE = 2048, COUNT = SIDE * SIDE;

struct view {
  float *data;
  int count;
};

__global__ void with_a_flag(float *out, int *bad) {
  if (++out[INDEX] < 0) *bad = INDEX;
}

__global__ void sets_a_flag(float *out, int *last) {
  out[INDEX]++;
  if (INDEX == COUNT - 1) *last = INDEX;
}

__global__ void on_mappings(float *middle) { middle[INDEX - COUNT / 2] += INDEX % 7; }

__global__ void through_a_table(const view *views) {
  views[0].data[INDEX] = views[1].data[INDEX] + 1;
}

__global__ void in_large_clusters(float *out) {
#if __CUDA_ARCH__ >= 900
  out[INDEX] += __clusterRelativeBlockRank();
#endif
}

template <int NUMBER> __global__ void work(float *out, int steps) {
  float value = out[INDEX];
  for (int i = 0; i < steps; i++) value = value * 0.999f + NUMBER;
  out[INDEX] = value;
}

template <int NUMBER> __global__ void add_slowly(float *out, int steps) {
  float value = 0;
  for (int i = 0; i < steps; i++) value = value * 0.999f + NUMBER;
  out[INDEX] += value;
}

template <int NUMBER> __global__ void in_a_pool(float *out, float *pool, int word) {
  out[INDEX] += INDEX ? pool[3 * COUNT + INDEX] : pool[word] += NUMBER;
}

__global__ void flip(view to, view from) {
  __shared__ float tile[TILE][TILE + 1];
  const int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
  tile[threadIdx.y][threadIdx.x] = from.data[(y + threadIdx.y) * SIDE + x + threadIdx.x];
  __syncthreads();
  to.data[(x + threadIdx.y) * SIDE + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

#ifndef __CUDACC_RTC__
void require(int error) {
  if (error) fprintf(stderr, "error %d\n", error), exit(1);
}

float *filled(float offset, float *memory = nullptr) {
  std::vector<float> values(COUNT);
  for (int i = 0; i < COUNT; i++) values[i] = offset + float(i % 997) / 7;
  if (!memory) require(cudaMalloc(&memory, COUNT * sizeof *memory));
  require(cudaMemcpy(memory, values.data(), COUNT * sizeof *memory, cudaMemcpyHostToDevice));
  return memory;
}

// Four mappings in the middle of a larger reservation.
float *mapped() {
  const size_t piece = COUNT * sizeof(float) / 4;
  CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED};
  kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr base;
  require(cuMemAddressReserve(&base, 10 * piece, 0, 0, 0));
  for (int i = 1; i <= 4; i++) {
    CUmemGenericAllocationHandle handle;
    require(cuMemCreate(&handle, piece, &kind, 0));
    require(cuMemMap(base + i * piece, piece, 0, handle, 0));
    require(cuMemSetAccess(base + i * piece, piece, &access, 1));
  }
  return reinterpret_cast<float *>(base + piece);
}

void kinds_of_memory(float *out, float *in) {
  int *flag;
  require(cudaMallocHost(&flag, sizeof *flag));
  *flag = -1;
  with_a_flag<<<COUNT / 32, 32>>>(out, flag);
  sets_a_flag<<<COUNT / 32, 32>>>(out, flag);
  on_mappings<<<COUNT / 32, 32>>>(filled(3, mapped()) + COUNT / 2);
  view views[] = {{out, COUNT}, {in, COUNT}}, *table;
  require(cudaMalloc(&table, sizeof views));
  require(cudaMemcpy(table, views, sizeof views, cudaMemcpyHostToDevice));
  fprintf(stderr, "the table at %p leads to %p and %p\n", table, out, in); /* often far away */
  through_a_table<<<COUNT / 32, 32>>>(table);
  require(cudaDeviceSynchronize());
  printf("%d\n", *flag);
}

void large_clusters(float *out) {
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {16, 1, 1};
  const cudaLaunchConfig_t config = {COUNT / 256, 256, 0, nullptr, &cluster, 1};
  require(
      cudaFuncSetAttribute(in_large_clusters, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  require(cudaLaunchKernelEx(&config, in_large_clusters, out));
}

// The shape with nearly all the time comes after many others, and has the fewest threads.
void late_shape(float *out) {
  for (int blocks = 4096; blocks < 4105; blocks++) work<0><<<blocks, 256>>>(out, 1);
  for (int step = 0; step < 10; step++) work<0><<<8, 256>>>(out, 100000);
}

// Each launch changes one word of a pool that is large enough to get fingerprints.
void large_pool(float *out) {
  float *pool;
  require(cudaMalloc(&pool, 5 * COUNT * sizeof *pool));
  for (int part = 0; part < 5; part++) filled(float(part / 2), pool + part * COUNT);
  in_a_pool<1><<<COUNT / 256, 256>>>(out, pool, 2 * COUNT - 1);
  in_a_pool<2><<<COUNT / 256, 256>>>(out, pool, 2 * COUNT);
  in_a_pool<3><<<COUNT / 256, 256>>>(out, pool, 5 * COUNT - 1025);
}

// One kernel runs on four streams at once, and the other alone.
void streams(float *out) {
  add_slowly<1><<<2, 1024>>>(out, 100000);
  require(cudaDeviceSynchronize());
  cudaStream_t lanes[4];
  for (cudaStream_t &lane : lanes) require(cudaStreamCreate(&lane));
  for (int i = 0; i < 160; i++)
    add_slowly<2><<<2, 1024, 0, lanes[i % 4]>>>(out + i % 4 * 2048, 100000);
}

void late_kernel(float *out) {
  work<1><<<COUNT / 256, 256>>>(out, 1);
  work<2><<<COUNT / 256, 256>>>(out, 1);
  work<3><<<COUNT / 256, 256>>>(out, 1);
  work<4><<<COUNT / 256, 256>>>(out, 1);
  work<5><<<COUNT / 256, 256>>>(out, 20000);
}

int main(int argc, char **argv) {
  float *out = filled(2), *in = filled(1);
  for (int i = 1; i < argc; i++) {
    const std::string scene = argv[i];
    if (scene == "memory") kinds_of_memory(out, in);
    if (scene == "clusters") large_clusters(out);
    if (scene == "pool") large_pool(out);
    if (scene == "late_shape") late_shape(out);
    if (scene == "streams") streams(out);
    if (scene == "late_kernel") late_kernel(out);
    if (scene == "flip")
      flip<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>({out, COUNT}, {in, COUNT});
  }
  std::vector<float> values(COUNT);
  double sum = 0;
  require(cudaMemcpy(values.data(), out, COUNT * sizeof *out, cudaMemcpyDeviceToHost));
  for (const float value : values) sum += value;
  printf("%.17g\n", sum);
  return cudaGetLastError();
}
#endif
