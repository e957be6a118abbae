"""Tunes a kernel as Kernel Tuner would, and then launches the winner on CuPy's arrays."""

import cupy
import latune
import numpy

SOURCE = """
__global__ void add(float *c, const float *a, const float *b, int n) {
  for (int k = 0; k < tile; k++) {
    const int i = (blockIdx.x * tile + k) * block_size_x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
  }
}"""
KNOBS = {"block_size_x": [256, 64, 128, 512, 1024], "tile": [1, 2, 4, 8]}
COVERED = ["block_size_x", "tile"]

n = 10_000_000
a, b = numpy.random.default_rng(1).random((2, n), numpy.float32)
arguments = [numpy.zeros_like(a), a, b, numpy.int32(n)]
latune.tune_kernel("add", SOURCE, n, arguments, KNOBS, COVERED, answer=[a + b, None, None, None])

add = latune.Kernel("add", SOURCE, KNOBS, grid_div_x=COVERED, outputs=[0])
c = cupy.empty(n, cupy.float32)
add(n, c, cupy.asarray(a), cupy.asarray(b), n)
numpy.testing.assert_array_equal(c.get(), a + b)
print(add.info())
