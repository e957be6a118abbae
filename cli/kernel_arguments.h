/* The --arg options of `sweep --source`: values, and buffers that this fills on the device. */
#pragma once

#include "tuner/custom/custom.h"

/* It points into itself, so it must not move. */
struct argument_list {
  struct device *device;
  latune_argument items[MAX_PARAMETERS];
  uint64_t values[MAX_PARAMETERS];
  size_t count;
};

/* Whatever the result, argument_list_free must follow. */
latune_status argument_list_create(struct device *device, const struct words *specs, uint64_t seed,
                                   struct argument_list *list);
void argument_list_free(struct argument_list *list);
