/* Divides each row of a matrix in half precision by its root mean square, and multiplies it by
 * weights, as a transformer's layers do. A row has block_size_x threads and COLUMNS numbers. */
#include <cuda_fp16.h>

struct alignas(2 * WIDTH) vector {
  half parts[WIDTH];
};

constexpr int vectors_in_row = COLUMNS / WIDTH;
constexpr int steps = (vectors_in_row + block_size_x - 1) / block_size_x;
constexpr int unrolled = KEEP ? steps : UNROLL;

__device__ float row_sum(float own) {
  __shared__ float sums[block_size_y][block_size_x / 32];
  for (int apart = 16; apart > 0; apart /= 2) own += __shfl_xor_sync(~0U, own, apart);
  if (block_size_x == 32) return own;
  if (threadIdx.x % 32 == 0) sums[threadIdx.y][threadIdx.x / 32] = own;
  __syncthreads();
  own = 0;
  for (int warp = 0; warp < block_size_x / 32; warp++) own += sums[threadIdx.y][warp];
  return own;
}

/* With KEEP the row stays in registers; without, it is read again from the cache. */
extern "C" __global__ void __launch_bounds__(block_size_x *block_size_y)
    rms_norm(vector *__restrict__ out, const vector *__restrict__ in,
             const vector *__restrict__ weights, int rows, float epsilon) {
  for (int turn = 0; turn < TURNS; turn++) {
    const int row = (blockIdx.y * TURNS + turn) * block_size_y + threadIdx.y;
    const size_t start = (size_t)min(row, rows - 1) * vectors_in_row;
    vector kept[KEEP ? steps : 1];
    float squares = 0;
#pragma unroll unrolled
    for (int step = 0; step < steps; step++) {
      const int at = step * block_size_x + threadIdx.x;
      if (at >= vectors_in_row) break;
      const vector x = kept[KEEP ? step : 0] = in[start + at];
      for (const half part : x.parts) squares += __half2float(part) * __half2float(part);
    }
    const float scale = rsqrtf(row_sum(squares) / COLUMNS + epsilon);
#pragma unroll unrolled
    for (int step = 0; step < steps; step++) {
      const int at = step * block_size_x + threadIdx.x;
      if (at >= vectors_in_row || row >= rows) break;
      vector x = KEEP ? kept[KEEP ? step : 0] : in[start + at];
      const vector weight = weights[at];
      for (int i = 0; i < WIDTH; i++)
        x.parts[i] = __float2half(__half2float(x.parts[i]) * scale * __half2float(weight.parts[i]));
      out[start + at] = x;
    }
    if (TURNS > 1) __syncthreads(); /* before the next row's sums */
  }
}
