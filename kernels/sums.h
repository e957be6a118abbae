/* Getting a reduction's result to the host: a separate step from its launch, which never waits. */
#pragma once

#include "kernels/family.h"

/* One reduction at a time may use these. */
struct sum_buffers {
  char *memory; /* on the device; `scratch` is aligned within it */
  struct sum_scratch *scratch;
  struct sent_sum *sent; /* MAX_SUMS of them, in mapped host memory */
};

/* Zeroed buffers may be destroyed, and so may those whose creation failed. */
latune_status sum_buffers_create(struct device *device, struct sum_buffers *buffers);
void sum_buffers_destroy(struct device *device, struct sum_buffers *buffers);

/* Marks the result as not yet written. No earlier reduction may still be writing one. */
void sums_expect(const struct sum_buffers *buffers, int count);

/* Rounds a kernel's sums over `sites` sites from their limbs, which it overwrites. */
void sums_round(const struct kernel *kernel, int64_t *limbs, double sites, double *sums);

/* Waits for the reduction launched since sums_expect, and gives LIMBS limbs for each of its sums. A
 * launch that fails ends the wait. */
latune_status sums_await(struct device *device, const struct sum_buffers *buffers, int count,
                         int64_t *limbs);
