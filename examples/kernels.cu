// Two small kernels for latune to tune; docs/your-kernel.md has the commands.

#ifndef TILE
#define TILE 1
#endif

// A five-point stencil on an n x n image. Each thread does TILE rows.
__global__ void blur(float *out, const float *in, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int first = (blockIdx.y * blockDim.y + threadIdx.y) * TILE;
#pragma unroll
  for (int y = first; y < first + TILE; y++)
    if (x < n && y < n)
      out[y * n + x] =
          0.2F * (in[y * n + x] + in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)] +
                  in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x]);
}

// Each block transposes a square of its own width, through shared memory.
__global__ void transpose(float *out, const float *in, int n) {
  extern __shared__ float square[];
  const int side = blockDim.x, left = blockIdx.x * side, top = blockIdx.y * side, x = threadIdx.x;
  for (int y = threadIdx.y; y < side; y += blockDim.y)
    if (left + x < n && top + y < n) square[y * (side + 1) + x] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < side; y += blockDim.y)
    if (top + x < n && left + y < n) out[(left + y) * n + top + x] = square[x * (side + 1) + y];
}
