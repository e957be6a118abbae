/* A launch's data: its buffers' first contents and any expected ones, in memory that a
 * worker process can map. */
#pragma once

#include "core/data/arguments.h"
#include "core/device/device.h"

enum { IMAGE_ALIGNMENT = 256 };

static inline size_t image_align(size_t offset) {
  return divide_up(offset, IMAGE_ALIGNMENT) * IMAGE_ALIGNMENT;
}

/* Zero is no image. Whatever the result of making one, image_free must follow. */
struct image {
  char *memory;
  size_t bytes;
  int file;
  struct device *device; /* whose memory it is in; NULL for the host's */
};

/* Gives each described buffer a place of its own. */
void image_lay_out(struct argument_list *list);

/* Makes an image of zeros. */
latune_status image_create(const struct argument_list *list, struct image *image);

/* Makes an image with no content yet: on the current device if that pays and has room. */
latune_status image_create_near(const struct argument_list *list, struct device *device,
                                struct image *image);

/* Copies a program's buffers, once its stream has reached this point. */
latune_status image_capture(const struct argument_list *list, struct device *device,
                            const latune_argument *arguments, struct image *image);

/* Maps another process's image, to read only. `device` is the image's. It takes over `file`. */
latune_status image_map(const struct argument_list *list, struct device *device, int file,
                        struct image *image);

void image_free(struct image *image);
