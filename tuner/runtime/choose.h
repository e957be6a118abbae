/* Choosing a tunable's launch at run time, from the database or by the miss policy. */
#pragma once

#include "core/tunable.h"
#include "tuner/runtime/context.h"

struct choice {
  latune_origin origin;
  size_t point;
  struct launch launch; /* of the point, checked against the device's limits */
  bool settled;         /* false if it stands in for a tuning that a capture put off */
};

/* Needs only the tunable's key, source hash, knobs and `resolve`. There is no point or launch yet
 * if the origin is LATUNE_ORIGIN_DEFAULT, or LATUNE_ORIGIN_NONE, which asks the caller to tune. */
latune_status choose_known(latune_context *context, struct tunable *tunable, bool capturing,
                           struct choice *choice);

/* Tunes within the context's time budget, and stores the run. `launches` is as in tune_settings. */
latune_status choose_by_tuning(latune_context *context, struct tunable *tunable, int launches,
                               struct choice *choice);

/* Fills in the default's point and launch. */
latune_status choose_default(const struct tunable *tunable, struct choice *choice);

/* Makes a choice the plan's. On failure the plan is as it was. */
latune_status choice_adopt(const struct choice *choice, const struct space *space,
                           struct plan *plan);
