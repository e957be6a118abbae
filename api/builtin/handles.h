/* What the public functions on spinor and gauge fields share. */
#pragma once

#include "api/context.h"

#define OWNER(handle) ((handle) ? (handle)->device : NULL)

/* The rest of a function, which evaluates `call` on the device if `handle` is this context's. */
#define RETURN_ON_DEVICE(handle, action, call)                                                     \
  bool switched;                                                                                   \
  TRY(context_enter(context, OWNER(handle), action, &switched));                                   \
  return context_leave(context, switched, call)

/* Fails if the place for a result is NULL. */
latune_status handle_place_check(const void *handle_address);

/* The same, and fails unless `owner`, a handle's OWNER, is the context's device. */
latune_status handle_check_own(const latune_context *context, const struct device *owner,
                               const void *place);

/* Waits for the stream, and frees a field that the context owns. A view is an error. */
latune_status handle_release(latune_context *context, struct owned handle);

/* Waits unless `status` is a failure, so that a field may be used on any stream, as after an
 * upload. */
latune_status context_then_wait(latune_context *context, latune_status status);
