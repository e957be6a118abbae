/* What limits a kernel, by its counters. */
#pragma once

#include "core/types/run.h"

/* The counters that this needs, as a list for --metrics. */
#define BOTTLENECK_METRICS                                                                         \
  "dram__throughput.avg.pct_of_peak_sustained_elapsed,"                                            \
  "lts__throughput.avg.pct_of_peak_sustained_elapsed,"                                             \
  "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"

enum bottleneck_kind {
  BOTTLENECK_UNKNOWN,    /* counters are missing */
  BOTTLENECK_THROUGHPUT, /* of the busiest unit */
  BOTTLENECK_START,      /* the launch is so short that starting it counts most */
  BOTTLENECK_BLOCKS,     /* there are fewer than SMs */
  BOTTLENECK_LATENCY,    /* no unit is busy, for none of those reasons */
};

struct bottleneck {
  enum bottleneck_kind kind;
  const char *unit;         /* the busiest: "DRAM", "L2", "L1" or "SM" */
  double percent;           /* of that unit's peak */
  double occupancy_percent; /* NaN if it is not known */
};

/* That of a run's default, whose launch takes `time_us`. */
struct bottleneck bottleneck_of(const struct run *run, double time_us);
