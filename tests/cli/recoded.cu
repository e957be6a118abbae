/* Plain kernels for the advice on code. The macros are where that advice is typed in. It prints a
 * checksum of each kernel's output. */
#include <cstdio>
#include <vector>

#ifndef LIMIT
#define LIMIT
#endif
#ifndef RESTRICT
#define RESTRICT
#endif
#ifndef BLOCK
#define BLOCK 256
#define SHARED_BYTES 0
#define CARVEOUT cudaSharedmemCarveoutDefault
#endif

enum { N = 2048, TILE = 128, COPIED = 1 << 25 };

__constant__ float factor;

__global__ void LIMIT weighted_sums(float *sums, const float *RESTRICT matrix,
                                    const float *RESTRICT weights, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= n) return;
  sums[column] = factor;
  for (int row = 0; row < n; row++) sums[column] += weights[row] * matrix[(size_t)row * n + column];
}

/* Its first input is its output. */
__global__ void in_place(float *sums, const float *earlier, const float *matrix, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= n) return;
  sums[column] = 0.5F * earlier[column];
  for (int row = 0; row < n; row++) sums[column] += matrix[(size_t)row * n + column];
}

__global__ void __launch_bounds__(TILE) with_a_tile(float *sums, const float *matrix, int n) {
  __shared__ float tile[TILE];
  const int column = blockIdx.x * TILE + threadIdx.x;
  tile[threadIdx.x] = matrix[column];
  __syncthreads();
  for (int row = 0; row < n; row++)
    sums[column] += tile[row % TILE] * matrix[(size_t)row * n + column];
}

__global__ void copy(float4 *to, const float4 *from) {
  to[blockIdx.x * blockDim.x + threadIdx.x] = from[blockIdx.x * blockDim.x + threadIdx.x];
}

static void print_sum(const float *numbers) {
  std::vector<float> host(N);
  double sum = 0;
  cudaMemcpy(host.data(), numbers, sizeof(float) * N, cudaMemcpyDeviceToHost);
  for (float number : host) sum += number;
  std::printf("%.9g\n", sum);
}

int main() {
  std::vector<float> host(COPIED);
  const float one = 1;
  float *sums, *matrix, *weights, *from, *to;
  for (size_t i = 0; i < host.size(); i++) host[i] = (float)(i * 7919 % 1013) / 1013;
  cudaMalloc(&sums, 4 * N), cudaMalloc(&matrix, 4 * N * N), cudaMalloc(&weights, 4 * N);
  cudaMalloc(&from, 4 * COPIED), cudaMalloc(&to, 4 * COPIED);
  cudaMemcpy(matrix, host.data(), 4 * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(weights, host.data(), 4 * N, cudaMemcpyHostToDevice);
  cudaMemcpy(from, host.data(), 4 * COPIED, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(factor, &one, sizeof one);
  cudaFuncSetAttribute(weighted_sums, cudaFuncAttributeMaxDynamicSharedMemorySize, SHARED_BYTES);
  cudaFuncSetAttribute(weighted_sums, cudaFuncAttributePreferredSharedMemoryCarveout, CARVEOUT);
  for (int i = 0; i < 100; i++) /* so that the first, which finds the cache cold, hardly counts */
    weighted_sums<<<(N + BLOCK - 1) / BLOCK, BLOCK, SHARED_BYTES>>>(sums, matrix, weights, N);
  print_sum(sums);
  for (int i = 0; i < 10; i++) in_place<<<N / 256, 256>>>(sums, sums, matrix, N);
  print_sum(sums);
  for (int i = 0; i < 10; i++) with_a_tile<<<N / TILE, TILE>>>(sums, matrix, N);
  print_sum(sums);
  for (int i = 0; i < 30; i++) copy<<<COPIED / 4 / 256, 256>>>((float4 *)to, (float4 *)from);
  print_sum(to);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
