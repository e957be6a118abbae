/* Copies of a launch's buffers for candidates to run on. Each lies between guard bands, and beyond
 * those nothing is mapped. They keep their overlaps and alignment, and pointers lead to the copies.
 */
#pragma once

#include "core/data/image.h"
#include "tuner/check/rig.h"

/* Zero holds nothing. */
struct copies {
  struct device *device;
  latune_argument arguments[MAX_ARGUMENTS];
  char *values[MAX_ARGUMENTS];
  const char *originals[MAX_ARGUMENTS]; /* as in a rig_buffer */
  struct region {
    void *memory;
    size_t bytes;
    struct rig_buffer bands[2];
  } regions[MAX_ARGUMENTS];
  size_t region_count;
};

/* The data come from the image, or if that is NULL from a program's arguments. Whatever the result,
 * copies_free must follow. */
latune_status copies_make(struct device *device, const struct argument_list *list,
                          const struct image *image, const latune_argument *arguments,
                          struct copies *copies);
void copies_free(struct copies *copies);
