/* How long each launch ran beside others. */
#pragma once

#include "advise/capture/library/tally.h"

struct timed_launch {
  const char *name;
  struct {
    struct extents extents;
    unsigned shared_bytes, in_graph;
  } shape;
  unsigned device;
  unsigned long long start, end, overlapped_nanoseconds;
};

/* Sets each one's `overlapped_nanoseconds`, which start at zero, and changes their order. */
void find_overlaps(struct timed_launch *launches, size_t count);
