/* Something that launches, bound to its buffers: all that the tuner knows of a kernel. */
#pragma once

#include "core/device.h"
#include "core/key.h"
#include "core/space.h"

enum { MAX_WRITTEN_BUFFERS = 8 };

enum comparison { COMPARE_BITS, COMPARE_FLOATS, COMPARE_DOUBLES, COMPARE_ANY_ORDER };

struct written_buffer {
  void *memory;
  size_t bytes;
  bool also_read;
  enum comparison comparison;
};

struct tunable {
  struct device *device;
  struct key key;
  struct space space;
  size_t default_point;
  bool narrowed; /* the space is less than the kernel's standard one */
  uint64_t source_hash;
  double flops, bytes, footprint_bytes; /* of one launch; `bytes` is its least traffic */
  struct written_buffer written[MAX_WRITTEN_BUFFERS];
  size_t written_count;
  double tolerance; /* for COMPARE_FLOATS and COMPARE_DOUBLES */
  bool check_all;   /* check each candidate's output before it is timed, not just the leaders' */
  /* It may wait, or be unsafe on its own output: restore everything before each launch, and no
   * gate. */
  bool one_at_a_time;

  /* May compile. LATUNE_ERROR_COMPILE and LATUNE_ERROR_LAUNCH, here or from `enqueue`, cost only
   * that point. */
  latune_status (*resolve)(const struct tunable *, size_t point, struct launch *);
  /* Queues one launch on the device's stream, and never waits unless `one_at_a_time`. */
  latune_status (*enqueue)(const struct tunable *, size_t point, const struct launch *);
  void *state;
};
