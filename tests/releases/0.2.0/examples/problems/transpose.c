/* A C function for the CPU device: transposes a square matrix tile by tile, so that the lines of
 * both stay in the cache while they are used. */
static int smaller(int a, int b) { return a < b ? a : b; }

#ifndef ROWS
#define ROWS 32
#define COLUMNS 32
#endif

void transpose(float *restrict out, const float *restrict in, int side) {
#pragma omp parallel for
  for (int top = 0; top < side; top += ROWS)
    for (int left = 0; left < side; left += COLUMNS)
      for (int row = top; row < smaller(top + ROWS, side); row++)
        for (int column = left; column < smaller(left + COLUMNS, side); column++)
          out[(long)row * side + column] = in[(long)column * side + row];
}
