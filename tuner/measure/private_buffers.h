/* Copies of a problem's buffers for candidates to run on. Each lies between guard bands, and beyond
 * those nothing is mapped. Buffers that overlap in the problem do so here too. */
#pragma once

#include "core/problem/image.h"
#include "core/types/tunable.h"

struct guarded_ranges {
  struct guarded_range *items;
  size_t count;
};

/* Zero holds nothing. */
struct private_buffers {
  struct device *device;
  latune_argument arguments[MAX_ARGUMENTS]; /* its values point into the problem */
  struct guarded_ranges bands;
  struct fenced {
    void *memory;
    size_t bytes;
  } regions[MAX_ARGUMENTS];
  size_t region_count;
};

/* It writes the addresses in the problem's values. Whatever the result, private_buffers_free must
 * follow. */
latune_status private_buffers_make(struct device *device, const struct problem *problem,
                                   const struct image *image, struct private_buffers *buffers);
void private_buffers_free(struct private_buffers *buffers);
