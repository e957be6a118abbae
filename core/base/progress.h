/* Telling the caller how a long job is going, and letting the caller end it. */
#pragma once

#include "core/base/basics.h"

struct progress_state {
  double fraction; /* of the search, from 0 to 1 */
  size_t tried;    /* candidates so far */
  double best_us;  /* the least time among them; NaN before the first */
};

/* Returns false to stop. `state` is NULL when it is asked only for that, during a wait. */
typedef bool progress_callback(void *context, const struct progress_state *state);

struct progress {
  progress_callback *report; /* may be NULL */
  void *context;
};

/* Fails with LATUNE_ERROR_INTERRUPTED if the caller wants to stop. */
static inline latune_status progress_report(struct progress progress,
                                            const struct progress_state *state) {
  return !progress.report || progress.report(progress.context, state)
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_INTERRUPTED, "interrupted");
}

static inline latune_status progress_poll(struct progress progress) {
  return progress_report(progress, NULL);
}
