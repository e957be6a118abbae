/* C = A B, for row-major matrices of any size. A block stages DEPTH columns of A and rows of B in
 * shared memory, and each thread keeps ROWS x COLUMNS elements of C in registers. */
#define THREADS (block_size_x * block_size_y)
#define BLOCK_ROWS (block_size_y * ROWS)
#define BLOCK_COLUMNS (block_size_x * COLUMNS)

/* A thread's columns come in runs, so that one load from shared memory brings up to four. */
#define RUN (COLUMNS < 4 ? COLUMNS : 4)

__device__ int column_of(int j) { return (j / RUN * block_size_x + threadIdx.x) * RUN + j % RUN; }

extern "C" __global__ void __launch_bounds__(THREADS)
    matmul(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b,
           int rows, int columns, int depth) {
  /* A's tile is stored turned, and padding spreads those stores over the banks. */
  __shared__ __align__(16) float tile_a[DEPTH][BLOCK_ROWS + PADDING];
  __shared__ __align__(16) float tile_b[DEPTH][BLOCK_COLUMNS];
  const int thread = threadIdx.y * block_size_x + threadIdx.x;
  const int first_row = blockIdx.y * BLOCK_ROWS, first_column = blockIdx.x * BLOCK_COLUMNS;
  float sums[ROWS][COLUMNS] = {};

  for (int first = 0; first < depth; first += DEPTH) {
#pragma unroll
    for (int at = 0; at < DEPTH * BLOCK_ROWS; at += THREADS) {
      const int i = (at + thread) / DEPTH, k = (at + thread) % DEPTH;
      const bool inside = first_row + i < rows && first + k < depth;
      if (i < BLOCK_ROWS) tile_a[k][i] = inside ? a[(first_row + i) * depth + first + k] : 0;
    }
#pragma unroll
    for (int at = 0; at < DEPTH * BLOCK_COLUMNS; at += THREADS) {
      const int k = (at + thread) / BLOCK_COLUMNS, j = (at + thread) % BLOCK_COLUMNS;
      const bool inside = first + k < depth && first_column + j < columns;
      if (k < DEPTH) tile_b[k][j] = inside ? b[(first + k) * columns + first_column + j] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEPTH; k++)
#pragma unroll
      for (int i = 0; i < ROWS; i++)
#pragma unroll
        for (int j = 0; j < COLUMNS; j++)
          sums[i][j] += tile_a[k][threadIdx.y * ROWS + i] * tile_b[k][column_of(j)];
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < ROWS; i++)
#pragma unroll
    for (int j = 0; j < COLUMNS; j++) {
      const int row = first_row + threadIdx.y * ROWS + i, column = first_column + column_of(j);
      if (row < rows && column < columns) c[row * columns + column] = sums[i][j];
    }
}
