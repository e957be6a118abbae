/* What a rig's buffers hold when a launch starts: their own data, or another input made from those.
 */
#pragma once

#include "tuner/check/staged.h"

/* Saves what the buffers hold: on the host, if the device is full or `on_host` is set. Shared
 * memory in place is LATUNE_ERROR_CHECK. Whatever the result, stage_close must follow. */
latune_status stage_open(const struct rig *rig, bool on_host, struct stage *stage);

/* Gives the buffers their bits back, waits, and frees the stage. */
latune_status stage_close(struct stage *stage);

/* After the default's first launch, narrows each large output to the part that it changed, so that
 * the cost of a trial follows that part. */
latune_status stage_narrow(struct stage *stage);
void stage_widen(struct stage *stage);

/* Finds the types and sizes of the inputs, unless that has been done. Any input but the rig's own
 * needs that, and so does a move. */
latune_status stage_survey(struct stage *stage);

/* Queues the rewriting of the inputs, if they are not as asked or with `repairs`. */
latune_status stage_set(struct stage *stage, int input, int move, bool repairs);

enum stage_use {
  FOR_REPEATS, /* only what the next launch reads is restored */
  FOR_TIMING,
  FOR_CHECK /* pure outputs are poisoned, so that what a candidate leaves unwritten cannot pass */
};

/* Queues the return of the written buffers to the start that the input gives them. */
latune_status stage_reset(struct stage *stage, enum stage_use use);
