#include "core/data/image.h"

#include "core/base/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

void image_lay_out(struct argument_list *list) {
  size_t end = 0;
  for (size_t i = 0; i < list->count; i++) {
    struct argument *argument = &list->items[i];
    if (!argument_is_buffer(argument) || !argument->expression) continue;
    argument->offset = end;
    end = image_align(end + argument->bytes);
    if (!argument->expected.kind) continue;
    argument->expected_offset = end;
    end = image_align(end + argument->bytes);
  }
}

static size_t image_bytes(const struct argument_list *list) {
  size_t bytes = 1;
  for (size_t i = 0; i < list->count; i++) {
    const struct argument *argument = &list->items[i];
    bytes = MAX(bytes, MAX(argument->offset, argument->expected_offset) + argument->bytes);
  }
  return bytes;
}

static latune_status map(int file, size_t bytes, int protection, struct image *image) {
  void *memory = file >= 0 ? mmap(NULL, bytes, protection, MAP_SHARED, file, 0) : MAP_FAILED;
  *image = (struct image){0};
  if (memory != MAP_FAILED) {
    *image = (struct image){memory, bytes, file, NULL};
    return LATUNE_OK;
  }
  const latune_status status = FAIL(LATUNE_ERROR_MEMORY, "cannot hold %zu MiB of arguments: %s",
                                    (bytes >> 20) + 1, strerror(errno));
  if (file >= 0) close(file);
  return status;
}

/* Shared memory is not counted until it is touched, when a lack of it would kill the process. */
latune_status image_create(const struct argument_list *list, struct image *image) {
  const size_t bytes = image_bytes(list);
  *image = (struct image){0};
  if (bytes > granted_memory_bytes() / 2)
    return FAIL(LATUNE_ERROR_MEMORY,
                "the arguments take %zu MiB, which is more than half of the host's memory",
                bytes >> 20);
  int file = memfd_create("latune-arguments", MFD_CLOEXEC);
  if (file >= 0 && ftruncate(file, (off_t)bytes) != 0) close(file), file = -1;
  return map(file, bytes, PROT_READ | PROT_WRITE, image);
}

static latune_status share(struct device *device, size_t bytes, int file, struct image *image) {
  void *memory;
  *image = (struct image){0};
  const latune_status status = device->backend->share_fenced(device, &bytes, &memory, &file);
  if (status == LATUNE_OK) *image = (struct image){memory, bytes, file, device};
  if (file >= 0) status == LATUNE_OK ? fcntl(file, F_SETFD, FD_CLOEXEC) : close(file);
  return status;
}

latune_status image_map(const struct argument_list *list, struct device *device, int file,
                        struct image *image) {
  return device ? share(device, image_bytes(list), file, image)
                : map(file, image_bytes(list), PROT_READ, image);
}

void image_free(struct image *image) {
  if (image->device)
    image->device->backend->release_fenced(image->device, image->memory, image->bytes);
  else if (image->memory)
    munmap(image->memory, image->bytes);
  if (image->memory) close(image->file);
  *image = (struct image){0};
}

latune_status image_create_near(const struct argument_list *list, struct device *device,
                                struct image *image) {
  enum { LEAST_ON_DEVICE_BYTES = 8 << 20, SPARE_BYTES = 1 << 30 };
  const size_t bytes = image_bytes(list);
  /* The way through the host is a hundred times slower. The worker needs its copy and a reference.
   */
  const bool has_room = device->backend->share_fenced && bytes >= LEAST_ON_DEVICE_BYTES &&
                        3 * bytes + SPARE_BYTES < device->backend->free_bytes(device);
  return has_room && share(device, bytes, -1, image) == LATUNE_OK ? LATUNE_OK
                                                                  : image_create(list, image);
}

latune_status image_capture(const struct argument_list *list, struct device *device,
                            const latune_argument *arguments, struct image *image) {
  TRY(image_create_near(list, device, image));
  for (size_t i = 0; i < list->count; i++) {
    const struct argument *argument = &list->items[i];
    if (argument_is_buffer(argument) && argument->bytes)
      TRY(device_copy_now(device, image->memory + argument->offset, arguments[i].data,
                          argument->bytes));
    if (argument->expected.kind == CONTENT_MEMORY)
      TRY(device_copy_now(device, image->memory + argument->expected_offset,
                          argument->expected.memory, argument->bytes));
  }
  return LATUNE_OK;
}
