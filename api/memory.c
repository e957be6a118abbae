/* Plain memory on a context's device. */
#include "api/context.h"

static latune_status enter(latune_context *context, const char *action, bool *switched) {
  return context_enter(context, context ? context->device : NULL, action, switched);
}

latune_status latune_memory_allocate(latune_context *context, size_t bytes, void **memory) {
  bool switched;
  if (memory) *memory = NULL;
  if (!memory || !bytes)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_memory_allocate needs a size, and a place for the address");
  TRY(enter(context, "allocate", &switched));
  return context_leave(context, switched,
                       context->device->backend->allocate(context->device, bytes, memory));
}

latune_status latune_memory_release(latune_context *context, void *memory) {
  bool switched;
  if (!memory) return LATUNE_OK;
  TRY(enter(context, "release memory", &switched));
  context->device->backend->release(context->device, memory);
  return context_leave(context, switched, LATUNE_OK);
}

latune_status latune_memory_copy(latune_context *context, void *to, const void *from,
                                 size_t bytes) {
  bool switched;
  if (!to || !from)
    return FAIL(LATUNE_ERROR_ARGUMENT, "latune_memory_copy cannot copy to or from NULL");
  TRY(enter(context, "copy", &switched));
  return context_leave(context, switched, device_copy_now(context->device, to, from, bytes));
}

latune_status latune_memory_checksum(latune_context *context, const void *memory, size_t bytes,
                                     uint64_t *checksum) {
  bool switched;
  if (!memory || !checksum)
    return FAIL(LATUNE_ERROR_ARGUMENT,
                "latune_memory_checksum needs memory and a place for the checksum, not NULL");
  TRY(enter(context, "take a checksum", &switched));
  return context_leave(context, switched,
                       device_checksum(context->device, memory, bytes, checksum));
}
