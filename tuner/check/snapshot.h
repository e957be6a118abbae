/* A copy of all that a rig writes, so that tuning changes no answer. */
#pragma once

#include "tuner/check/rig.h"

struct snapshot {
  const struct rig *rig;
  struct {
    void *memory;
    bool on_host;
  } copies[MAX_WRITTEN];
  size_t count; /* of the copies that were made */
};

/* Copies go on the device, or on the host when it is full or `on_host` is set. A snapshot that
 * failed must still be freed. */
latune_status snapshot_take(const struct rig *rig, bool on_host, struct snapshot *snapshot);

/* Queues the copying back of the buffers that are also read: all that the next launch depends on.
 * For a rig that goes one at a time, of every buffer.
 */
latune_status snapshot_restore_inputs(const struct snapshot *snapshot);

/* Copies everything back, and waits. */
latune_status snapshot_restore(const struct snapshot *snapshot);

void snapshot_free(struct snapshot *snapshot);
