/* The output that every launch must reproduce. */
#pragma once

#include "tuner/check/rig.h"

/* A checksum settles most comparisons. A buffer that may differ and still be right also has a copy
 * that kernels can read, so that it is compared where it is. Zero is a valid reference to free. */
struct reference {
  const struct rig *rig;
  struct expectation {
    uint64_t checksum;
    void *copy;
    bool copy_is_mapped; /* it is on the host, since the device is full */
    double mean_size;    /* NaN until it is needed */
  } each[MAX_WRITTEN];
  struct compare_outcome *outcome; /* on the device */
};

/* Takes what the rig's buffers hold now, or what they are expected to. Whatever the result,
 * reference_free must follow. */
latune_status reference_take(const struct rig *rig, struct reference *reference);
void reference_free(struct reference *reference);

/* If what they hold now does not agree, this is LATUNE_ERROR_CHECK, and the message says
 * where. */
latune_status reference_compare(struct reference *reference);
