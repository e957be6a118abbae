/* Stands for <cuda.h>, whose host functions NVRTC refuses. It has what a kernel uses of that. */
#ifndef LATUNE_DRIVER
#define LATUNE_DRIVER

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION (1000 * __CUDACC_VER_MAJOR__ + 10 * __CUDACC_VER_MINOR__)
#define CU_TENSOR_MAP_NUM_QWORDS 16

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr;

typedef struct CUtensorMap_st {
  alignas(__CUDACC_VER_MAJOR__ >= 13 ? 128 : 64) cuuint64_t opaque[CU_TENSOR_MAP_NUM_QWORDS];
} CUtensorMap;

#endif
