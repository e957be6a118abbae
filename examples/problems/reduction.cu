/* Sums an array into one partial sum for each block, with any grid. A thread has Loads vectors of
 * Width numbers in flight at once, which is what hides the memory's latency. */
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

template <class Number, int Width> struct alignas(sizeof(Number) * Width) vector {
  Number parts[Width];
};

/* Only the block's first thread gets the whole sum. */
template <class Number, int Threads, bool Shuffles> __device__ Number block_sum(Number own) {
  __shared__ Number sums[Threads];
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  if (Shuffles) {
    own = cg::reduce(warp, own, cg::plus<Number>());
    if (warp.thread_rank() == 0) sums[warp.meta_group_rank()] = own;
    __syncthreads();
    return cg::reduce(warp, threadIdx.x < Threads / 32 ? sums[threadIdx.x] : 0, cg::plus<Number>());
  }
  sums[threadIdx.x] = own;
  for (int half = Threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] = own += sums[threadIdx.x + half];
  }
  return own;
}

template <class Number, int Threads, int Width, int Loads, bool Shuffles>
__global__ void __launch_bounds__(Threads)
    partial_sums(Number *__restrict__ sums, const Number *__restrict__ numbers, int count) {
  const auto *vectors = reinterpret_cast<const vector<Number, Width> *>(numbers);
  const int vector_count = count / Width;
  Number own = 0;
  for (int first = blockIdx.x * Threads * Loads + threadIdx.x; first < vector_count;
       first += gridDim.x * Threads * Loads) {
    vector<Number, Width> loaded[Loads] = {};
#pragma unroll
    for (int i = 0; i < Loads; i++)
      if (first + i * Threads < vector_count) loaded[i] = vectors[first + i * Threads];
#pragma unroll
    for (int i = 0; i < Loads * Width; i++) own += loaded[i / Width].parts[i % Width];
  }
  if (blockIdx.x == 0 && threadIdx.x < count % Width) own += numbers[count - 1 - threadIdx.x];
  own = block_sum<Number, Threads, Shuffles>(own);
  if (threadIdx.x == 0) sums[blockIdx.x] = own;
}
