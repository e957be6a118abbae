#include "tuner/check/copies.h"

/* The least length of a band. The one after a buffer is longer for a large one, since real stencils
 * read whole rows past their input, and it also takes the rest of its last page. */
enum { BAND_BYTES = 64 << 10, MOST_BAND_BYTES = 16 << 20 };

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

static latune_status add_region(struct copies *copies, const struct argument_list *list,
                                struct extent extent, const char *from) {
  struct device *device = copies->device;
  const size_t lead = BAND_BYTES + extent.start % IMAGE_ALIGNMENT,
               bytes = extent.end - extent.start;
  struct region *region = &copies->regions[copies->region_count];
  region->bytes = lead + bytes + MIN(MAX(BAND_BYTES, bytes / 16), MOST_BAND_BYTES);
  TRY(device->backend->allocate_fenced(device, &region->bytes, &region->memory));
  copies->region_count++;
  char *data = (char *)region->memory + lead;
  for (size_t i = 0; i < list->count; i++) {
    const struct argument *argument = &list->items[i];
    if (argument_is_buffer(argument) && argument->bytes && argument->offset >= extent.start &&
        argument->offset < extent.end)
      copies->arguments[i].data = data + (argument->offset - extent.start);
  }
  region->bands[0] = (struct rig_buffer){data + bytes, region->bytes - lead - bytes, LATUNE_IN,
                                         .argument = extent.last + 1, PLACE_AFTER};
  region->bands[1] = (struct rig_buffer){region->memory, lead, LATUNE_IN,
                                         .argument = extent.first + 1, PLACE_BEFORE};
  /* A band's pattern is in whole words, which may leave a few bytes at the buffer's ends. */
  TRY(device->backend->fill(device, data - 4, POISON, 4));
  TRY(device->backend->fill(device, data + bytes, POISON, 4));
  return device_copy_now(device, data, from, bytes);
}

/* The addresses of one holder follow each other. Gives the number of the first of the next. */
static latune_status redirect(struct copies *copies, const struct argument_list *list,
                              size_t *next) {
  latune_status status = LATUNE_OK;
  const size_t holder = list->addresses[*next].value;
  const latune_argument *copy = &copies->arguments[holder];
  char *words = copies->values[holder], *downloaded = NULL;
  if (!words) CHECK(ALLOCATED(words = downloaded = malloc(copy->bytes)));
  if (downloaded) CHECK(device_copy_now(copies->device, words, copy->data, copy->bytes));
  for (; *next < list->address_count && list->addresses[*next].value == holder; ++*next) {
    const struct address *address = &list->addresses[*next];
    const char *place = (const char *)copies->arguments[address->buffer].data + address->offset;
    memcpy(words + address->at, &place, sizeof place);
  }
  for (size_t i = 0; i < list->count; i++)
    if (arguments_overlap(&list->items[i], &list->items[holder])) copies->originals[i] = NULL;
  if (downloaded) CHECK(device_copy_now(copies->device, (void *)copy->data, words, copy->bytes));
done:
  free(downloaded);
  return status;
}

latune_status copies_make(struct device *device, const struct argument_list *list,
                          const struct image *image, const latune_argument *arguments,
                          struct copies *copies) {
  *copies = (struct copies){.device = device};
  for (size_t i = 0; i < list->count; i++) {
    const struct argument *argument = &list->items[i];
    copies->arguments[i] =
        (latune_argument){arguments && !argument->bytes ? arguments[i].data : NULL,
                          arguments ? arguments[i].bytes : argument->bytes,
                          arguments ? arguments[i].kind : argument->role};
    if (image && (image->device || !device_is_gpu(device)))
      copies->originals[i] = image->memory + argument->offset;
    if (!argument->value) continue;
    TRY(NEW(copies->values[i], argument->bytes));
    copies->arguments[i].data = memcpy(copies->values[i], argument->value, argument->bytes);
  }
  for (size_t i = 0; i < list->count; i++) {
    if (copies->arguments[i].data || !list->items[i].bytes) continue;
    const struct extent extent = extent_around(list, i);
    if (arguments)
      TRY(add_region(copies, list, extent, arguments[extent.first].data));
    else if (image)
      TRY(add_region(copies, list, extent, image->memory + extent.start));
  }
  for (size_t next = 0; next < list->address_count;) TRY(redirect(copies, list, &next));
  return LATUNE_OK;
}

void copies_free(struct copies *copies) {
  for (size_t i = 0; i < copies->region_count; i++)
    copies->device->backend->release_fenced(copies->device, copies->regions[i].memory,
                                            copies->regions[i].bytes);
  for (size_t i = 0; i < MAX_ARGUMENTS; i++) free(copies->values[i]);
  *copies = (struct copies){0};
}
