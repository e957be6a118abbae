#include "tuner/measure/snapshot.h"

latune_status snapshot_take(const struct tunable *tunable, bool on_host,
                            struct snapshot *snapshot) {
  struct device *device = tunable->device;
  *snapshot = (struct snapshot){.tunable = tunable};
  for (size_t i = 0; i < tunable->written_count; i++) {
    const struct written_buffer *buffer = &tunable->written[i];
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
  struct device *device = snapshot->tunable->device;
  for (size_t i = 0; i < snapshot->count; i++) {
    const struct written_buffer *buffer = &snapshot->tunable->written[i];
    if (buffer->also_read || outputs_too)
      TRY(device->backend->copy(device, buffer->memory, snapshot->copies[i].memory, buffer->bytes));
  }
  return LATUNE_OK;
}

latune_status snapshot_restore_inputs(const struct snapshot *snapshot) {
  return copy_back(snapshot, snapshot->tunable->one_at_a_time);
}

latune_status snapshot_restore(const struct snapshot *snapshot) {
  TRY(copy_back(snapshot, true));
  return snapshot->tunable->device->backend->synchronize(snapshot->tunable->device);
}

void snapshot_free(struct snapshot *snapshot) {
  for (size_t i = 0; i < MAX_WRITTEN; i++) {
    if (snapshot->copies[i].on_host)
      free(snapshot->copies[i].memory);
    else if (snapshot->copies[i].memory)
      snapshot->tunable->device->backend->release(snapshot->tunable->device,
                                                  snapshot->copies[i].memory);
  }
  *snapshot = (struct snapshot){0};
}
