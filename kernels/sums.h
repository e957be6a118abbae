/* Getting a reduction's result to the host: a separate step from its launch, which never waits. */
#pragma once

#include "kernels/family.h"

/* How many streams of a context may run reductions at once, and how many graphs besides. */
enum { SUM_SLOTS = 256 };

/* Reductions that may run at the same time each need a scratch of their own. Only one at a time may
 * send its result to the host. */
struct sum_buffers {
  char *memory;                      /* on the device; the slots are aligned within it */
  struct sum_scratch *scratch;       /* the slot that the next reduction uses */
  struct batch_scratch *for_batches; /* on the device, one for each slot; NULL until it is needed */
  struct sent_sum *sent;             /* enough for the largest batch, in mapped host memory */
  struct sum_owner {
    uintptr_t stream;
    uint64_t capture, used_at;
  } * owners; /* of each slot: first those for streams, then as many for graphs */
  size_t slots, current;
  uint64_t switches;
};

/* Zeroed buffers may be destroyed, and so may those whose creation failed. */
latune_status sum_buffers_create(struct device *device, size_t slots, struct sum_buffers *buffers);
void sum_buffers_destroy(struct device *device, struct sum_buffers *buffers);

/* Makes room for reductions of batches, if there is none yet. It waits for the device. */
latune_status sum_buffers_allow_batches(struct device *device, struct sum_buffers *buffers);

/* Takes the slot of the device's stream, or of that stream in the graph that it is recording. One
 * that has none takes over the slot that was used longest ago. */
void sums_choose_scratch(struct device *device, struct sum_buffers *buffers);

/* Marks a case's result as not yet written. No earlier reduction may still be writing one. */
void sums_expect(const struct sum_buffers *buffers, const struct operation_case *c);

/* Rounds a kernel's sums over `sites` sites from their limbs, which it overwrites. */
void sums_round(const struct operation *operation, int64_t *limbs, double sites, double *sums);

/* Waits for a source of the reduction launched since sums_expect, and gives LIMBS limbs for each of
 * its sums. A launch that fails ends the wait. It may be repeated. */
latune_status sums_await(struct device *device, const struct sum_buffers *buffers,
                         const struct operation_case *c, uint32_t source, int64_t *limbs);

/* Waits for all its sources, and gives the rounded sums of one after those of the other. */
latune_status sums_collect(struct device *device, const struct sum_buffers *buffers,
                           const struct operation_case *c, double *sums);
