/* What a C function on the CPU device gets where a CUDA kernel would get a CUtensorMap: for a
 * buffer whose description has `:box=`. The function's source may include this alone. */
#ifndef LATUNE_TENSOR_MAP_H
#define LATUNE_TENSOR_MAP_H

#include <stdint.h>

/* It is passed by value, and has a CUtensorMap's size. Axes are listed from the outermost. */
typedef struct latune_tensor_map {
  void *data;
  uint64_t shape[5], strides[5]; /* in elements */
  uint32_t box[5];
  uint32_t rank, element_bytes, swizzle_bytes;
  uint64_t reserved;
} latune_tensor_map;

#endif
