/* Tensor maps, as the driver encodes them for a GPU's copy engine. */
#include "core/device/cuda/backend.h"

_Static_assert(sizeof(CUtensorMap) == sizeof(union encoded_map) &&
                   _Alignof(CUtensorMap) <= _Alignof(union encoded_map),
               "a launch has room for the driver's map");

/* The engine only moves the types that it has no name for, so their size is all that counts. */
static CUtensorMapDataType type_of(enum element_type element) {
  switch (element) {
  case ELEMENT_SHORT:
  case ELEMENT_USHORT: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
  case ELEMENT_INT: return CU_TENSOR_MAP_DATA_TYPE_INT32;
  case ELEMENT_UINT: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
  case ELEMENT_LONG: return CU_TENSOR_MAP_DATA_TYPE_INT64;
  case ELEMENT_ULONG: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
  case ELEMENT_HALF: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  case ELEMENT_BFLOAT16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  case ELEMENT_FLOAT: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  case ELEMENT_DOUBLE: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  default: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  }
}

static CUtensorMapSwizzle swizzle_of(uint32_t bytes) {
  switch (bytes) {
  case 32: return CU_TENSOR_MAP_SWIZZLE_32B;
  case 64: return CU_TENSOR_MAP_SWIZZLE_64B;
  case 128: return CU_TENSOR_MAP_SWIZZLE_128B;
  default: return CU_TENSOR_MAP_SWIZZLE_NONE;
  }
}

/* The driver lists the axes from the innermost, and takes strides in bytes for all but that one. */
latune_status cuda_encode_map(struct device *device, const latune_tensor_map *map,
                              enum element_type element, union encoded_map *encoded) {
  static const cuuint32_t every_element[] = {1, 1, 1, 1, 1};
  cuuint64_t shape[COUNT_OF(map->shape)] = {0}, stride_bytes[COUNT_OF(map->shape)] = {0};
  cuuint32_t box[COUNT_OF(map->shape)] = {0};
  if (!state_of(device)->is_hopper_or_later)
    return FAIL(LATUNE_ERROR_LAUNCH, "a tensor map needs sm_90 or later, and %s is %s",
                device->model.name, device->model.arch);
  for (uint32_t d = 0; d < map->rank; d++) {
    const uint32_t axis = map->rank - 1 - d;
    shape[d] = map->shape[axis], box[d] = map->box[axis];
    if (d) stride_bytes[d - 1] = map->strides[axis] * map->element_bytes;
  }
  const CUresult result = DRIVER(TensorMapEncodeTiled(
      (CUtensorMap *)encoded, type_of(element), map->rank, map->data, shape, stride_bytes, box,
      every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle_of(map->swizzle_bytes),
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  const latune_status status =
      driver_status(&state_of(device)->driver, result, "encoding a tensor map");
  return result == CUDA_ERROR_INVALID_VALUE ? LATUNE_ERROR_LAUNCH : status;
}

/* A map is opaque by contract. So the driver moves one, and this sees whether that has changed its
 * first word from one address to the other, and nothing else. */
static bool moves_as_a_pointer(struct device *device, char *from, char *to) {
  const latune_tensor_map map = {from, {4, 4}, {4, 1}, {4, 4}, .rank = 2, .element_bytes = 4};
  union encoded_map patched = {0}, moved;
  if (cuda_encode_map(device, &map, ELEMENT_FLOAT, &patched) != LATUNE_OK ||
      patched.plain.data != from)
    return false;
  moved = patched;
  patched.plain.data = to;
  return DRIVER(TensorMapReplaceAddress((CUtensorMap *)&moved, to)) == CUDA_SUCCESS &&
         memcmp(moved.bytes, patched.bytes, sizeof moved.bytes) == 0;
}

latune_status cuda_maps_hide_addresses(struct device *device, bool *hidden) {
  enum { PLACE_BYTES = 256 };
  struct cuda_state *state = state_of(device);
  void *memory;
  *hidden = false;
  if (!state->is_hopper_or_later || state->maps_show_addresses) return LATUNE_OK;
  TRY(cuda_allocate(device, (size_t)2 * PLACE_BYTES, &memory));
  state->maps_show_addresses = moves_as_a_pointer(device, memory, (char *)memory + PLACE_BYTES);
  cuda_release(device, memory);
  *hidden = !state->maps_show_addresses;
  return LATUNE_OK;
}
