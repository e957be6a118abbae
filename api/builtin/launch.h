/* The way of every launch of a built-in kernel. */
#pragma once

#include "api/context.h"

/* Checks and launches a call, whose sum buffers it fills in. A reduction needs `sums`, to wait for,
 * or the call's device_result. */
latune_status context_launch(latune_context *context, struct operation_call *call, double *sums);

/* All of context_launch but the launch. It fills in the scalars. */
latune_status context_prepare(latune_context *context, struct operation_call *call);
