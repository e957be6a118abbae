/* A GPU's memory and textures. */
#include "core/device/cuda/backend.h"
#include "core/portable/move_bytes.h"

size_t cuda_free_bytes(struct device *device) {
  size_t available = 0, total;
  DRIVER(MemGetInfo(&available, &total));
  return available;
}

static latune_status explain(struct device *device, size_t bytes, latune_status status) {
  if (status != LATUNE_ERROR_MEMORY) return status;
  return FAIL(
      status,
      "%s has %zu MiB free and %zu MiB more are needed; use a smaller volume or free its memory",
      device->model.name, cuda_free_bytes(device) >> 20, (bytes >> 20) + 1);
}

latune_status cuda_allocate(struct device *device, size_t bytes, void **memory) {
  CUdeviceptr address = 0;
  const latune_status status = CUDA("allocating", MemAlloc(&address, bytes));
  memcpy(memory, &address, sizeof *memory);
  return explain(device, bytes, status);
}

/* As far as a 32-bit index of bytes reaches. */
static const size_t FENCE_BYTES = (size_t)4 << 30;

/* `file` is NULL, or as for share_fenced. */
static latune_status map_new_memory(struct device *device, CUdeviceptr address, size_t bytes,
                                    const CUmemAllocationProp *kind, int *file) {
  const CUmemAccessDesc access = {kind->location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const bool imports = file && *file >= 0;
  CUmemGenericAllocationHandle handle = 0;
  /* NOLINTNEXTLINE(*-int-to-ptr): the driver takes the file's number as a pointer. */
  TRY(imports
          ? CUDA("sharing memory", MemImportFromShareableHandle(&handle, (void *)(intptr_t)*file,
                                                                kind->requestedHandleTypes))
          : CUDA("allocating", MemCreate(&handle, bytes, kind, 0)));
  latune_status status = CUDA("allocating", MemMap(address, bytes, 0, handle, 0));
  if (status == LATUNE_OK) status = CUDA("allocating", MemSetAccess(address, bytes, &access, 1));
  if (status == LATUNE_OK && file && !imports)
    status = CUDA("sharing memory",
                  MemExportToShareableHandle(file, handle, kind->requestedHandleTypes, 0));
  DRIVER(MemRelease(handle)); /* the mapping keeps the memory */
  return status;
}

latune_status cuda_share_fenced(struct device *device, size_t *bytes, void **memory, int *file) {
  const CUmemAllocationProp kind = {
      .type = CU_MEM_ALLOCATION_TYPE_PINNED,
      .requestedHandleTypes =
          file ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : CU_MEM_HANDLE_TYPE_NONE,
      .location = {CU_MEM_LOCATION_TYPE_DEVICE, state_of(device)->handle}};
  CUdeviceptr address = 0;
  size_t page_bytes = 1;
  *memory = NULL;
  TRY(CUDA("allocating",
           MemGetAllocationGranularity(&page_bytes, &kind, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)));
  *bytes = divide_up(*bytes, page_bytes) * page_bytes;
  TRY(CUDA("allocating", MemAddressReserve(&address, *bytes + 2 * FENCE_BYTES, page_bytes, 0, 0)));
  address += FENCE_BYTES;
  memcpy(memory, &address, sizeof *memory);
  const latune_status status = map_new_memory(device, address, *bytes, &kind, file);
  if (status != LATUNE_OK) cuda_release_fenced(device, *memory, *bytes), *memory = NULL;
  return explain(device, *bytes, status);
}

latune_status cuda_allocate_fenced(struct device *device, size_t *bytes, void **memory) {
  return cuda_share_fenced(device, bytes, memory, NULL);
}

void cuda_release_fenced(struct device *device, void *memory, size_t bytes) {
  DRIVER(MemUnmap((CUdeviceptr)memory, bytes));
  DRIVER(MemAddressFree((CUdeviceptr)memory - FENCE_BYTES, bytes + 2 * FENCE_BYTES));
}

/* A reserved range that is mapped in pieces may have holes, so its extent counts as unknown. As in
 * cuda_is_pageable, asking for several attributes gives zeros in place of an error. */
struct allocation cuda_find_allocation(struct device *device, const void *address) {
  CUpointer_attribute attributes[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  struct allocation allocation = {0};
  unsigned type = 0, is_managed = 0;
  size_t mapped_bytes = 0;
  DRIVER(PointerGetAttributes(COUNT_OF(attributes), attributes,
                              (void *[]){&type, &is_managed, &allocation.start, &allocation.bytes},
                              (CUdeviceptr)address));
  if (!type) return (struct allocation){0};
  allocation.exists = true, allocation.host_reaches = is_managed || type == CU_MEMORYTYPE_HOST;
  if (!allocation.host_reaches &&
      DRIVER(PointerGetAttribute(&mapped_bytes, CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
                                 (CUdeviceptr)address)) == CUDA_SUCCESS &&
      mapped_bytes < allocation.bytes)
    allocation.start = NULL;
  return allocation;
}

/* Small allocations share a mapping, and an overrun goes on into the neighbours there. Under
 * compute-sanitizer a look past the allocation would be reported as the program's error. */
size_t cuda_reach(struct device *device, const char *edge, bool upwards, size_t most) {
  const bool sanitized = getenv("NV_SANITIZER_INJECTION_PORT_BASE");
  const CUdeviceptr inside = (CUdeviceptr)edge - upwards;
  CUdeviceptr start = 0;
  size_t size = 0;
  if (DRIVER(PointerGetAttribute(&start,
                                 sanitized ? CU_POINTER_ATTRIBUTE_RANGE_START_ADDR
                                           : CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
                                 inside)) != CUDA_SUCCESS ||
      DRIVER(PointerGetAttribute(
          &size, sanitized ? CU_POINTER_ATTRIBUTE_RANGE_SIZE : CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
          inside)) != CUDA_SUCCESS ||
      inside - start >= size)
    return 0;
  return MIN(most, upwards ? start + size - (CUdeviceptr)edge : (CUdeviceptr)edge - start);
}

latune_status cuda_peek(struct device *device, const void *memory, void *mapped, size_t bytes) {
  static const struct program program = {
      .entry = "move_bytes", .files = {"core/portable/move_bytes.h"}, .cpu_entry = move_bytes};
  const struct move_arguments arguments = {mapped, memory, (uint32_t)bytes};
  TRY(device_run_constant(device, &program, arguments.items, &arguments));
  return device->backend->synchronize(device);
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

/* An array that is pinned only in part counts too, since the driver refuses to copy it whole. Asked
 * for several attributes, the driver gives zeros for memory that it does not know, where asked for
 * one it gives an error, which compute-sanitizer would report as the program's. */
bool cuda_is_pageable(struct device *device, const void *memory, size_t bytes) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  DRIVER(PointerGetAttributes(1, &attribute, (void *[]){&type}, (CUdeviceptr)memory));
  return !type ||
         (type == CU_MEMORYTYPE_HOST && cuda_check_memory(device, memory, bytes) != LATUNE_OK);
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
