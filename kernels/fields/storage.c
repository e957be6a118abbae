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
  if (owned) {
    TRY(device->backend->allocate(device, bytes, &memory));
    /* Waiting here lets the field be used on any stream. */
    latune_status status = device->backend->fill(device, memory, 0, bytes);
    if (status == LATUNE_OK) status = device->backend->synchronize(device);
    if (status != LATUNE_OK) {
      device->backend->release(device, memory);
      return status;
    }
  }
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

latune_status storage_mirror(const struct storage *storage, struct records *host) {
  *host = (struct records){.stride = storage->records.stride};
  return NEW(host->data, storage->bytes / sizeof *host->data);
}

latune_status host_array_check(const void *host, latune_precision precision) {
  if (!host) return FAIL(LATUNE_ERROR_ARGUMENT, "the host array is NULL");
  if (precision != LATUNE_DOUBLE && precision != LATUNE_SINGLE)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "a host array holds doubles or floats; give LATUNE_DOUBLE or LATUNE_SINGLE");
  return LATUNE_OK;
}
