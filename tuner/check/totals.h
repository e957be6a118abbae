/* Figures of a whole output, which are worked out on the host. */
#pragma once

#include "tuner/check/rig.h"

/* Host copies of an output and of what is expected of it. Whatever the result, the caller frees
 * both. */
latune_status download_pair(struct device *device, const struct rig_buffer *buffer,
                            const void *expected, void *copies[2]);

/* A long double holds any 64-bit integer, so integers add up exactly while their sum is one. */
struct totals {
  long double got, expected;
  long double size;     /* the sum of the expected sizes */
  long double distance; /* the sum of the errors */
  size_t got_nonzero, expected_nonzero;
  bool has_same_items; /* in any order */
};

latune_status totals_find(struct device *device, const struct rig_buffer *buffer,
                          const void *expected, struct totals *totals);

/* Whether an output has the same total as what is expected, in far more or far fewer elements. A
 * large one is not looked at. */
latune_status totals_show_partial_sums(struct device *device, const struct rig_buffer *buffer,
                                       const void *expected, bool *shows);

/* The size against which a number near zero is judged, since it is the difference of larger ones.
 */
latune_status find_typical_size(struct device *device, const struct rig_buffer *buffer,
                                const char *numbers, double *size);
