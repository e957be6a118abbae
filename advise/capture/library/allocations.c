#include "advise/capture/library/allocations.h"

/* A replay has all its memory on the GPU. That hardly changes the time of a kernel that has only a
 * flag or a few sums on the host, but one that streams from there would be mistimed. */
enum { MOST_PINNED_BYTES = 64 << 10 };

/* The driver writes the low bytes for a small attribute, and none if it fails. */
static uint64_t attribute_of(CUdeviceptr address, CUpointer_attribute which) {
  uint64_t value = 0;
  return calls.cuPointerGetAttribute(&value, which, address) == CUDA_SUCCESS ? value : 0;
}

bool is_address(CUdeviceptr word) { return attribute_of(word, CU_POINTER_ATTRIBUTE_MEMORY_TYPE); }

bool is_managed(CUdeviceptr address) {
  return attribute_of(address, CU_POINTER_ATTRIBUTE_IS_MANAGED);
}

static bool contains(struct memory_range range, CUdeviceptr address) {
  return address - range.base < range.bytes;
}

/* For memory from cuMemMap this is all of the reservation, and else the allocation. */
static struct memory_range reserved_around(CUdeviceptr address) {
  return (struct memory_range){attribute_of(address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR),
                               .bytes = attribute_of(address, CU_POINTER_ATTRIBUTE_RANGE_SIZE)};
}

static bool is_on_device(CUdeviceptr address, CUdevice device) {
  return attribute_of(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_DEVICE &&
         (CUdevice)attribute_of(address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) == device;
}

/* A mapping has no access until the program grants it, and so no kernel reaches it. */
static bool find_mapping(CUdeviceptr address, CUdevice device, struct memory_range *mapping) {
  unsigned access = CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE;
  return is_on_device(address, device) &&
         (calls.cuPointerGetAttribute(&access, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, address) !=
              CUDA_SUCCESS ||
          access != CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE) &&
         calls.cuMemGetAddressRange(&mapping->base, &mapping->bytes, address) == CUDA_SUCCESS &&
         contains(*mapping, address);
}

static void add_neighbours(CUdevice device, struct memory_range *range) {
  const struct memory_range reserved = reserved_around(range->base);
  struct memory_range next = {0};
  CUdeviceptr end = range->base + range->bytes;
  while (contains(reserved, range->base - 1) && find_mapping(range->base - 1, device, &next))
    range->base = next.base;
  while (contains(reserved, end) && find_mapping(end, device, &next)) end = next.base + next.bytes;
  range->bytes = end - range->base;
}

static latune_status find_pinned(CUdeviceptr address, struct memory_range *range) {
  *range = reserved_around(address);
  range->is_on_host = true;
  if (!contains(*range, address))
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "it is given the host's memory");
  return range->bytes <= MOST_PINNED_BYTES
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_UNAVAILABLE,
                    "it is given %zu KiB of the host's memory, where a rerun takes up to %d",
                    divide_up(range->bytes, 1 << 10), MOST_PINNED_BYTES >> 10);
}

latune_status allocation_find(CUdeviceptr address, struct memory_range *range) {
  CUdevice device;
  *range = (struct memory_range){0};
  TRY(driver_said(calls.cuCtxGetDevice(&device)));
  if (is_managed(address)) return FAIL(LATUNE_ERROR_UNAVAILABLE, "it is given managed memory");
  if (attribute_of(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_HOST)
    return find_pinned(address, range);
  if (!is_on_device(address, device))
    return FAIL(LATUNE_ERROR_UNAVAILABLE, "it is given another GPU's memory");
  TRY(driver_said(calls.cuMemGetAddressRange(&range->base, &range->bytes, address)));
  add_neighbours(device, range);
  return LATUNE_OK;
}

CUdeviceptr address_for_kernels(CUdeviceptr address) {
  return attribute_of(address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
}

bool allocation_is_in_reach(const struct memory_range *range) {
  CUdevice device;
  struct memory_range now;
  if (calls.cuCtxGetDevice(&device) != CUDA_SUCCESS || !find_mapping(range->base, device, &now))
    return false;
  add_neighbours(device, &now);
  return now.base == range->base && now.bytes == range->bytes &&
         address_for_kernels(now.base) == now.base;
}

latune_status allocation_read(const struct memory_range *range, size_t start, size_t bytes,
                              void *to) {
  return driver_said(range->is_on_host ? calls.cuMemcpy((uintptr_t)to, range->base + start, bytes)
                                       : calls.cuMemcpyDtoH(to, range->base + start, bytes));
}
