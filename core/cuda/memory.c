/* A GPU's memory and textures. */
#include "core/cuda/backend.h"

size_t cuda_free_bytes(struct device *device) {
  size_t available = 0, total;
  DRIVER(MemGetInfo(&available, &total));
  return available;
}

latune_status cuda_allocate(struct device *device, size_t bytes, void **memory) {
  CUdeviceptr address = 0;
  const latune_status status = CUDA("allocating", MemAlloc(&address, bytes));
  memcpy(memory, &address, sizeof *memory);
  if (status != LATUNE_ERROR_MEMORY) return status;
  return FAIL(
      status,
      "%s has %zu MiB free and %zu MiB more are needed; use a smaller volume or free its memory",
      device->model.name, cuda_free_bytes(device) >> 20, (bytes >> 20) + 1);
}

latune_status cuda_check_memory(struct device *device, const void *memory, size_t bytes) {
  CUdeviceptr start = 0;
  size_t size = 0;
  if (DRIVER(PointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 (CUdeviceptr)memory)) != CUDA_SUCCESS ||
      DRIVER(PointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, (CUdeviceptr)memory)) !=
          CUDA_SUCCESS)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%p is not device memory; allocate it with cudaMalloc",
                memory);
  if ((CUdeviceptr)memory + bytes <= start + size) return LATUNE_OK;
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "%zu bytes are needed at %p, which is past the end of its allocation", bytes, memory);
}

void cuda_release(struct device *device, void *memory) {
  if (memory) DRIVER(MemFree((CUdeviceptr)memory));
}

latune_status cuda_allocate_mapped(struct device *device, size_t bytes, void **memory) {
  return CUDA("allocating mapped memory", MemHostAlloc(memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP));
}

void cuda_release_mapped(struct device *device, void *memory) {
  if (memory) DRIVER(MemFreeHost(memory));
}

latune_status cuda_copy(struct device *device, void *to, const void *from, size_t bytes) {
  return CUDA("copying", MemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, device->stream));
}

latune_status cuda_fill(struct device *device, void *memory, unsigned char byte, size_t bytes) {
  return CUDA("filling memory", MemsetD8Async((CUdeviceptr)memory, byte, bytes, device->stream));
}

/* A texture starts on a coarser boundary than a field must, so it may begin a few texels early. */
void cuda_texture_create(struct device *device, void *memory, size_t bytes, uint64_t *texture,
                         uint32_t *first_texel) {
  const size_t lead = (uintptr_t)memory % state_of(device)->texture_alignment;
  const CUDA_RESOURCE_DESC resource = {
      .resType = CU_RESOURCE_TYPE_LINEAR,
      .res.linear = {(CUdeviceptr)memory - lead, CU_AD_FORMAT_UNSIGNED_INT32, 4, lead + bytes}};
  const CUDA_TEXTURE_DESC reading = {.flags = CU_TRSF_READ_AS_INTEGER};
  CUtexObject object;
  const bool made = bytes <= device->texture_bytes &&
                    DRIVER(TexObjectCreate(&object, &resource, &reading, NULL)) == CUDA_SUCCESS;
  *texture = made ? object : 0;
  *first_texel = (uint32_t)(lead / 16);
}

void cuda_texture_destroy(struct device *device, uint64_t texture) {
  DRIVER(TexObjectDestroy(texture));
}
