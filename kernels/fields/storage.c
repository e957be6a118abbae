#include "kernels/fields/storage.h"

/* Kernels count 16-byte vectors in 32 bits, and may form the index of a tile past the end. */
static const size_t LARGEST_BYTES = (size_t)63 << 30;

latune_status storage_create(struct device *device, uint32_t stride, size_t bytes, void *memory,
                             struct storage *storage) {
  if (bytes > LARGEST_BYTES)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a field of %zu GiB is past the limit of %zu GiB; use a smaller volume",
                bytes >> 30, LARGEST_BYTES >> 30);
  if ((uintptr_t)memory % 16)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a field's memory must be aligned to 16 bytes, and %p is not", memory);
  const bool owned = !memory;
  if (owned) TRY(device_allocate_zeroed(device, bytes, &memory));
  *storage = (struct storage){
      .records = {.data = memory, .stride = stride}, .bytes = bytes, .owned = owned};
  device->backend->texture_create(device, memory, bytes, &storage->records.texture,
                                  &storage->records.first_texel);
  return LATUNE_OK;
}

void storage_destroy(struct device *device, struct storage *storage) {
  if (storage->records.texture) device->backend->texture_destroy(device, storage->records.texture);
  if (storage->owned) device->backend->release(device, storage->records.data);
  *storage = (struct storage){0};
}
