/* The time that counts against a deadline, which is not the time that a job spends suspended.
 *
 * Its owner reads it again and again while it waits. A longer gap between two readings than the
 * owner's own pace explains is a time in which nothing ran. */
#pragma once

#include "core/base/basics.h"

struct stopwatch {
  double seconds, read_at, longest_gap_seconds;
};

static inline struct stopwatch stopwatch_start(double longest_gap_seconds) {
  return (struct stopwatch){0, clock_seconds(), longest_gap_seconds};
}

/* Leaves out the time since the last reading. */
static inline void stopwatch_skip(struct stopwatch *watch) { watch->read_at = clock_seconds(); }

static inline double stopwatch_read(struct stopwatch *watch) {
  const double now = clock_seconds();
  watch->seconds += fmin(now - watch->read_at, watch->longest_gap_seconds);
  watch->read_at = now;
  return watch->seconds;
}
