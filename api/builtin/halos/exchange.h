/* One stencil on a split lattice: its parts, and the halos' journey between them. */
#pragma once

#include "api/context.h"

/* A call that has been accepted, on a device that is current and has room for its halos. */
struct split_call {
  latune_context *context;
  struct operation_call call;
  struct operation_case c;
};

enum purpose { TO_RUN, TO_CHOOSE, TO_PREPARE };

/* Collective, as in api/ranks.h. It fails unless all ranks make the same call. Links that some rank
 * may have written to are exchanged again. */
latune_status split_meet(const struct split_call *split, latune_status status,
                         enum purpose purpose);

/* Finds or tunes this rank's launch of each part. It does not communicate. */
latune_status split_plan(const struct split_call *split, struct way way);

/* Collective, but a failure after the exchange is this rank's alone. It waits for the halos, and
 * not for the result. */
latune_status split_run(const struct split_call *split, latune_status status, struct way way);
