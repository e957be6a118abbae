/* Passing a caller's array through a kernel, a piece at a time.
 *
 * A GPU copies at the bus's speed only from and to pinned memory. So pageable memory goes through
 * two pinned buffers, and threads copy one while the other is on the bus. */
#pragma once

#include "core/device/device.h"

enum { STAGING_BYTES = 8 << 20 };

struct staged_array {
  void *data; /* in host or device memory */
  size_t count, element_bytes;
  /* Queues what reads or fills a piece: `count` elements from number `first` on, which are in
   * device memory at `piece`. */
  latune_status (*work)(void *state, void *piece, size_t first, size_t count);
  void *state;
};

/* Fails if an array is in device memory that ends before it does. */
latune_status staging_check(struct device *device, const void *data, size_t bytes);

/* The first shows the array to its work, and the second fills it from that. Both wait. */
latune_status staging_send(struct device *device, const struct staged_array *array);
latune_status staging_receive(struct device *device, const struct staged_array *array);

/* The device's STAGING_BYTES that pieces pass through. They may be used between such calls. */
latune_status staging_room(struct device *device, void **room);
