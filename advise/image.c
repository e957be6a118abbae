#include "advise/image.h"

static uint64_t layout_of(const struct argument_list *list) {
  uint64_t hash = HASH_START;
  for (const struct argument *argument = list->items; argument < list->items + list->count;
       argument++) {
    const size_t places[] = {argument->offset, argument->expected_offset, argument->bytes,
                             (uintptr_t)argument->expected.memory};
    hash = hash_bytes(hash, places, sizeof places);
  }
  return hash;
}

static latune_status put(const struct image *image, size_t offset, const struct content *content,
                         size_t bytes) {
  if (content->kind != CONTENT_MEMORY) return LATUNE_OK;
  if (image->device)
    return device_copy_now(image->device, image->memory + offset, content->memory, bytes);
  memcpy(image->memory + offset, content->memory, bytes);
  return LATUNE_OK;
}

/* A GPU that admits one process is left to the worker. This process stays on any other, since the
 * image is freed there. */
static latune_status make(const struct argument_list *list, struct device *device,
                          struct image *image) {
  bool switched;
  TRY(!device->is_exclusive && device->backend->enter(device, &switched) == LATUNE_OK
          ? image_create_near(list, device, image)
          : image_create(list, image));
  for (const struct argument *argument = list->items; argument < list->items + list->count;
       argument++) {
    TRY(put(image, argument->offset, &argument->initial, argument->bytes));
    TRY(put(image, argument->expected_offset, &argument->expected, argument->bytes));
  }
  return LATUNE_OK;
}

latune_status capture_lend_image(struct capture *capture, struct device *device,
                                 struct problem *problem) {
  const uint64_t layout = layout_of(&problem->arguments);
  if (layout != capture->image_layout) {
    image_free(&capture->image);
    capture->image_layout = 0;
    TRY(make(&problem->arguments, device, &capture->image));
    capture->image_layout = layout;
  }
  problem->image = &capture->image;
  return LATUNE_OK;
}
