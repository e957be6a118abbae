#include "tuner/check/private_buffers.h"

#include "core/portable/random.h"

/* The least length of a band. The one after a buffer is longer for a large one, since real stencils
 * read whole rows past their input, and it also takes the rest of its last page. */
enum { BAND_BYTES = 64 << 10 };

/* The part of the image that some overlapping buffers cover, and those that reach its two ends. */
struct extent {
  size_t start, end, first, last;
};

static struct extent extent_around(const struct argument_list *list, size_t index) {
  const struct argument *all = list->items;
  struct extent extent = {all[index].offset, all[index].offset + all[index].bytes, index, index};
  for (size_t i = 0; i < list->count; i++) {
    const size_t start = all[i].offset, end = start + all[i].bytes;
    if (!argument_is_buffer(&all[i]) || start >= extent.end || end <= extent.start ||
        (start >= extent.start && end <= extent.end))
      continue;
    if (start < extent.start) extent.start = start, extent.first = i;
    if (end > extent.end) extent.end = end, extent.last = i;
    i = SIZE_MAX; /* the larger extent may reach earlier ones */
  }
  return extent;
}

/* Each word is another ordinary number, as a float or as part of a double, so that copying from
 * one band to another shows, and so does adding to one. */
static latune_status add_band(struct private_buffers *buffers, struct guarded_range band) {
  struct guarded_ranges *bands = &buffers->bands;
  uint64_t state = random_stream(1, bands->count);
  const size_t words = band.bytes / 4 + 2;
  uint32_t *pattern;
  TRY(GROW(bands->items, bands->count));
  TRY(NEW(pattern, words));
  for (size_t i = 0; i < words; i++) pattern[i] = 0x3f000000U | (uint32_t)random_next(&state) >> 9;
  memmove(pattern, (char *)pattern + (uintptr_t)band.memory % 4, band.bytes);
  band.original = (const char *)pattern;
  bands->items[bands->count++] = band;
  return device_copy_now(buffers->device, band.memory, pattern, band.bytes);
}

static latune_status add_region(struct private_buffers *buffers, const struct argument_list *list,
                                const struct image *image, struct extent extent) {
  struct device *device = buffers->device;
  const size_t lead = BAND_BYTES + extent.start % IMAGE_ALIGNMENT,
               bytes = extent.end - extent.start;
  struct fenced *region = &buffers->regions[buffers->region_count];
  region->bytes = lead + bytes + MAX(BAND_BYTES, bytes / 16);
  TRY(device->backend->allocate_fenced(device, &region->bytes, &region->memory));
  buffers->region_count++;
  char *data = (char *)region->memory + lead;
  for (size_t i = 0; i < list->count; i++) {
    const struct argument *argument = &list->items[i];
    if (argument_is_buffer(argument) && argument->bytes && argument->offset >= extent.start &&
        argument->offset < extent.end)
      buffers->arguments[i].data = data + (argument->offset - extent.start);
  }
  TRY(device_copy_now(device, data, image->memory + extent.start, bytes));
  TRY(add_band(buffers, (struct guarded_range){data + bytes, region->bytes - lead - bytes,
                                               extent.last + 1, .place = PLACE_AFTER}));
  return add_band(buffers, (struct guarded_range){region->memory, lead, extent.first + 1,
                                                  .place = PLACE_BEFORE});
}

latune_status private_buffers_make(struct device *device, const struct argument_list *list,
                                   const struct image *image, struct private_buffers *buffers) {
  *buffers = (struct private_buffers){.device = device};
  for (size_t i = 0; i < list->count; i++) {
    const struct argument *argument = &list->items[i];
    buffers->arguments[i] = (latune_argument){NULL, argument->bytes, argument->role};
    if (!argument->value) continue;
    TRY(NEW(buffers->values[i], argument->bytes));
    buffers->arguments[i].data = memcpy(buffers->values[i], argument->value, argument->bytes);
  }
  for (size_t i = 0; i < list->count; i++)
    if (!buffers->arguments[i].data && list->items[i].bytes)
      TRY(add_region(buffers, list, image, extent_around(list, i)));
  for (size_t i = 0; i < list->address_count; i++) {
    const struct address *address = &list->addresses[i];
    const char *place = (const char *)buffers->arguments[address->buffer].data + address->offset;
    memcpy(buffers->values[address->value] + address->at, &place, sizeof place);
  }
  return LATUNE_OK;
}

void private_buffers_free(struct private_buffers *buffers) {
  for (size_t i = 0; i < buffers->region_count; i++)
    buffers->device->backend->release_fenced(buffers->device, buffers->regions[i].memory,
                                             buffers->regions[i].bytes);
  for (size_t i = 0; i < buffers->bands.count; i++) free((void *)buffers->bands.items[i].original);
  free(buffers->bands.items);
  for (size_t i = 0; i < MAX_ARGUMENTS; i++) free(buffers->values[i]);
  *buffers = (struct private_buffers){0};
}
