/* Copies of a launch's buffers for candidates to run on. Each lies between guard bands, and beyond
 * those nothing is mapped. Buffers that overlap in the image do so here too. */
#pragma once

#include "core/data/image.h"
#include "tuner/check/rig.h"

struct guarded_ranges {
  struct guarded_range *items;
  size_t count;
};

/* Zero holds nothing. */
struct private_buffers {
  struct device *device;
  latune_argument arguments[MAX_ARGUMENTS];
  char *values[MAX_ARGUMENTS]; /* with the copies' addresses in them */
  struct guarded_ranges bands;
  struct fenced {
    void *memory;
    size_t bytes;
  } regions[MAX_ARGUMENTS];
  size_t region_count;
};

/*  Whatever the result, private_buffers_free must
 * follow. */
latune_status private_buffers_make(struct device *device, const struct argument_list *list,
                                   const struct image *image, struct private_buffers *buffers);
void private_buffers_free(struct private_buffers *buffers);
