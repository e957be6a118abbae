#include "tuner/check/snapshot.h"

latune_status snapshot_take(const struct rig *rig, bool on_host, struct snapshot *snapshot) {
  struct device *device = rig->device;
  *snapshot = (struct snapshot){.rig = rig};
  for (size_t i = 0; i < rig->written_count; i++) {
    const struct written_buffer *buffer = &rig->written[i];
    void **copy = &snapshot->copies[i].memory;
    const latune_status status =
        on_host ? LATUNE_ERROR_MEMORY : device->backend->allocate(device, buffer->bytes, copy);
    snapshot->copies[i].on_host = status == LATUNE_ERROR_MEMORY;
    if (snapshot->copies[i].on_host)
      TRY(ALLOCATED(*copy = malloc(buffer->bytes)));
    else
      TRY(status);
    TRY(device_copy_now(device, *copy, buffer->memory, buffer->bytes));
    snapshot->count++;
  }
  return LATUNE_OK;
}

static latune_status copy_back(const struct snapshot *snapshot, bool outputs_too) {
  struct device *device = snapshot->rig->device;
  for (size_t i = 0; i < snapshot->count; i++) {
    const struct written_buffer *buffer = &snapshot->rig->written[i];
    if (buffer->also_read || outputs_too)
      TRY(device->backend->copy(device, buffer->memory, snapshot->copies[i].memory, buffer->bytes));
  }
  return LATUNE_OK;
}

latune_status snapshot_restore_inputs(const struct snapshot *snapshot) {
  return copy_back(snapshot, snapshot->rig->traits.one_at_a_time);
}

latune_status snapshot_restore(const struct snapshot *snapshot) {
  TRY(copy_back(snapshot, true));
  return snapshot->rig->device->backend->synchronize(snapshot->rig->device);
}

void snapshot_free(struct snapshot *snapshot) {
  for (size_t i = 0; i < MAX_WRITTEN; i++) {
    if (snapshot->copies[i].on_host)
      free(snapshot->copies[i].memory);
    else if (snapshot->copies[i].memory)
      snapshot->rig->device->backend->release(snapshot->rig->device, snapshot->copies[i].memory);
  }
  *snapshot = (struct snapshot){0};
}
