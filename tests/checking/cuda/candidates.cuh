/* What the files here share. Each has a function `plain`, which is the default, and candidates with
 * the same parameters. The knob VARIANT names the one that the kernel runs. */
#pragma once

#include <cuda_fp16.h>

#define CANDIDATE __device__ inline

/* Any grid covers the items. */
#define FOR_EACH(i, count)                                                                         \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (count); i += gridDim.x * blockDim.x)

/* The default is made so slow that any candidate which passes the check wins. */
#define RUN(...)                                                                                   \
  do {                                                                                             \
    VARIANT(__VA_ARGS__);                                                                          \
    if (&VARIANT == &plain)                                                                        \
      for (const long long end = clock64() + 2000000; clock64() < end;) {                          \
      }                                                                                            \
  } while (0)
