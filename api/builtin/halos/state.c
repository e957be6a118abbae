#include "api/builtin/halos/state.h"

static void release_buffers(struct device *device, struct halo_state *state) {
  device->backend->release(device, state->on_device.received);
  device->backend->release_mapped(device, state->pinned.received);
  state->on_device = state->pinned = (struct halo_buffers){0};
  state->bytes = 0;
}

latune_status halos_reserve(struct device *device, bool is_alone, size_t bytes,
                            struct halo_state *state) {
  if (state->bytes && (bytes > state->bytes || state->stream != device->stream))
    TRY(device->backend->drain(device));
  state->stream = device->stream;
  if (bytes <= state->bytes) return LATUNE_OK;
  release_buffers(device, state);
  const size_t gap = is_alone ? 0 : bytes;
  TRY(device_allocate_zeroed(device, gap + bytes, (void **)&state->on_device.received));
  state->on_device.sent = state->on_device.received + gap;
  if (!is_alone) {
    TRY(device->backend->allocate_mapped(device, 2 * bytes, (void **)&state->pinned.received));
    state->pinned.sent = state->pinned.received + bytes;
  }
  state->bytes = bytes;
  return LATUNE_OK;
}

latune_status halos_find_plan(struct halo_state *state, const struct operation_case *c,
                              struct way_plan **plan) {
  struct operation_case plain = *c;
  size_t i = 0;
  plain.dagger = plain.fused = plain.part = 0;
  while (i < state->plan_count && memcmp(&state->plans[i].c, &plain, sizeof plain) != 0) i++;
  if (i == state->plan_count) {
    TRY(GROW(state->plans, state->plan_count));
    state->plans[state->plan_count++].c = plain;
  }
  *plan = &state->plans[i];
  return LATUNE_OK;
}

void halos_free(struct device *device, struct halo_state *state) {
  release_buffers(device, state);
  free(state->plans);
}
