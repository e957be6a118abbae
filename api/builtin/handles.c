#include "api/builtin/handles.h"

latune_status handle_place_check(const void *handle_address) {
  return handle_address ? LATUNE_OK
                        : FAIL(LATUNE_ERROR_ARGUMENT, "the place for the result is NULL");
}

latune_status handle_check_own(const latune_context *context, const struct device *owner,
                               const void *place) {
  if (!context || owner != context->device)
    return FAIL(LATUNE_ERROR_ARGUMENT, "%s",
                !context ? "the context is NULL"
                : owner  ? "the field belongs to another context"
                         : "the field is NULL");
  return handle_place_check(place);
}

latune_status handle_release(latune_context *context, struct owned handle) {
  for (struct owned *owned = context->owned; owned < context->owned + context->owned_count;
       owned++) {
    if (owned->field != handle.field || owned->gauge != handle.gauge) continue;
    const latune_status status = context->device->backend->synchronize(context->device);
    field_destroy(handle.field);
    gauge_destroy(handle.gauge);
    *owned = context->owned[--context->owned_count];
    return status;
  }
  return FAIL(LATUNE_ERROR_ARGUMENT,
              "cannot destroy a view of a field; destroy the full field or the batch");
}

latune_status context_then_wait(latune_context *context, latune_status status) {
  return status == LATUNE_OK ? context->device->backend->synchronize(context->device) : status;
}
