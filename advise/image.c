#include "advise/image.h"

#include <json.h>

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

void replay_image_free(struct replay_image *kept) {
  image_free(&kept->image);
  json_object_put(kept->places);
  *kept = (struct replay_image){0};
}

/* The source is on the host, unless the image is on the device. */
static latune_status put(const struct image *image, size_t offset, const void *from, size_t bytes) {
  if (image->device) return device_copy_now(image->device, image->memory + offset, from, bytes);
  memcpy(image->memory + offset, from, bytes);
  return LATUNE_OK;
}

static const char *find_piece(const struct replay_image *in, const char *name,
                              const char *otherwise) {
  json_object *offset = json_object_object_get(in->places, name);
  return offset ? in->image.memory + json_object_get_int64(offset) : otherwise;
}

static latune_status put_region(struct replay_image *made, const struct replay_image *earlier,
                                size_t offset, const struct captured_region *region) {
  for (size_t i = 0, at = 0; i < region->piece_count; at += region->pieces[i++].bytes) {
    const struct captured_piece piece = region->pieces[i];
    const char *from =
        find_piece(made, piece.name, find_piece(earlier, piece.name, region->before + at));
    TRY(put(&made->image, offset + at, from, piece.bytes));
    json_object *place = json_object_new_int64((int64_t)(offset + at));
    if (place && json_object_object_add(made->places, piece.name, place)) json_object_put(place);
  }
  return LATUNE_OK;
}

static latune_status put_content(struct replay_image *made, const struct replay_image *earlier,
                                 const struct capture *capture, size_t offset,
                                 const struct content *content, size_t bytes) {
  if (content->kind != CONTENT_MEMORY) return LATUNE_OK;
  for (size_t i = 0; i < capture->region_count; i++)
    if (content->memory == capture->regions[i].before && bytes == capture->regions[i].bytes)
      return put_region(made, earlier, offset, &capture->regions[i]);
  return put(&made->image, offset, content->memory, bytes);
}

/* The earlier image stays only if both are on the GPU. One that admits one process is left to the
 * worker. This process stays on any other, since the image is freed there. */
static latune_status create(const struct argument_list *list, struct device *device,
                            struct replay_image *earlier, struct image *image) {
  bool switched;
  if (!earlier->image.device) replay_image_free(earlier);
  if (device->is_exclusive || device->backend->enter(device, &switched) != LATUNE_OK)
    return replay_image_free(earlier), image_create(list, image);
  const latune_status status = image_create_near(list, device, image);
  if (image->device || !earlier->image.device) return status;
  image_free(image);
  replay_image_free(earlier);
  return image_create_near(list, device, image);
}

static latune_status remake(struct replay_image *kept, const struct capture *capture,
                            struct device *device, const struct argument_list *list) {
  latune_status status;
  struct replay_image earlier = *kept;
  *kept = (struct replay_image){.places = json_object_new_object()};
  CHECK(ALLOCATED(kept->places));
  CHECK(create(list, device, &earlier, &kept->image));
  for (const struct argument *argument = list->items; argument < list->items + list->count;
       argument++) {
    CHECK(put_content(kept, &earlier, capture, argument->offset, &argument->initial,
                      argument->bytes));
    CHECK(put_content(kept, &earlier, capture, argument->expected_offset, &argument->expected,
                      argument->bytes));
  }
done:
  replay_image_free(&earlier);
  return status;
}

latune_status replay_image_lend(struct replay_image *kept, const struct capture *capture,
                                struct device *device, struct problem *problem) {
  const uint64_t layout = layout_of(&problem->arguments);
  if (layout != kept->layout) TRY(remake(kept, capture, device, &problem->arguments));
  kept->layout = layout;
  problem->image = &kept->image;
  return LATUNE_OK;
}
