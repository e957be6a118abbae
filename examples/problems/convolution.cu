/* Convolves an image with a square filter in constant memory. The input has a border of FILTER - 1
 * pixels on its right and below. Each thread makes PIXELS_X x PIXELS_Y pixels. */
#define BLOCK_WIDTH (block_size_x * PIXELS_X)
#define BLOCK_HEIGHT (block_size_y * PIXELS_Y)
#define BORDER (FILTER - 1)

/* All threads of a warp want the same weight at once, which is what constant memory is fast at. */
__constant__ float weights[FILTER * FILTER];

extern "C" __global__ void __launch_bounds__(block_size_x *block_size_y)
    convolve(float *__restrict__ out, const float *__restrict__ in, int width, int height) {
  const int left = blockIdx.x * BLOCK_WIDTH, top = blockIdx.y * BLOCK_HEIGHT;
  /* Clamped pixels feed only outputs that are beyond the image. */
  const auto load = [=](int x, int y) {
    return in[min(top + y, height + BORDER - 1) * (width + BORDER) +
              min(left + x, width + BORDER - 1)];
  };
#if STAGE
  __shared__ float tile[BLOCK_HEIGHT + BORDER][BLOCK_WIDTH + BORDER];
  for (int y = threadIdx.y; y < BLOCK_HEIGHT + BORDER; y += block_size_y)
    for (int x = threadIdx.x; x < BLOCK_WIDTH + BORDER; x += block_size_x) tile[y][x] = load(x, y);
  __syncthreads();
  const auto pixel = [&](int x, int y) { return tile[y][x]; };
#else
  const auto pixel = load;
#endif

  /* A thread's pixels lie above each other, so unrolled rows of the filter share their loads. */
  float sums[PIXELS_Y][PIXELS_X] = {};
  constexpr int unrolled = UNROLL;
#pragma unroll unrolled
  for (int row = 0; row < FILTER; row++)
#pragma unroll
    for (int column = 0; column < FILTER; column++)
#pragma unroll
      for (int i = 0; i < PIXELS_Y; i++)
#pragma unroll
        for (int j = 0; j < PIXELS_X; j++)
          sums[i][j] +=
              weights[row * FILTER + column] *
              pixel(threadIdx.x + j * block_size_x + column, threadIdx.y * PIXELS_Y + i + row);

#pragma unroll
  for (int i = 0; i < PIXELS_Y; i++)
#pragma unroll
    for (int j = 0; j < PIXELS_X; j++) {
      const int x = left + threadIdx.x + j * block_size_x, y = top + threadIdx.y * PIXELS_Y + i;
      if (x < width && y < height) out[y * width + x] = sums[i][j];
    }
}
