/* Picks the winner among screened trials. The fastest of a thousand single samples is mostly luck,
 * so the leaders are checked and timed again, in turns, while the slower ones drop out. */
#pragma once

#include "tuner/measure/rig.h"

/* Lets the caller end a long job: returns false to stop. */
typedef bool progress_callback(void *context, double fraction);

struct progress {
  progress_callback *report; /* may be NULL */
  void *context;
};

static inline latune_status progress_report(struct progress progress, double fraction) {
  return !progress.report || progress.report(progress.context, fraction)
             ? LATUNE_OK
             : FAIL(LATUNE_ERROR_INTERRUPTED, "interrupted");
}

/* Races the default and about `leaders` others, and sets the run's winner and those trials' times.
 * Of the candidates that tie with the fastest, the winner is the first by preference_of, and then
 * the first in the space. So a tie never replaces the default. After
 * `deadline`, a time of clock_seconds, it takes as few samples as it can. A run that is not `raced`
 * has its samples already, and takes none. */
latune_status race(struct rig *rig, size_t leaders, double deadline, struct progress progress,
                   struct run *run);
