/* Something that launches, bound to its buffers: all that the tuner knows of a kernel. */
#pragma once

#include "core/device/device.h"
#include "core/problem/argument.h"
#include "core/types/key.h"
#include "core/types/space.h"

/* A kernel may list each part of a buffer that has gaps, so there are more than arguments. */
enum { MAX_WRITTEN = 3 * MAX_ARGUMENTS };

struct written_buffer {
  void *memory;
  size_t bytes;
  bool also_read;
  /* Zeros cannot tell adding to a buffer from overwriting it, and a program's next call may bring
   * any content. So if it starts as zeros, it is checked again from this start. */
  enum second_start { SECOND_NONE, SECOND_PATTERN, SECOND_OWN_OUTPUT } second_start;
  enum comparison comparison;
  enum element_type element;
  /* A number's error may be `absolute + relative * size`. Its size is that of the expected number,
   * or with `mean_as_floor` the buffer's mean size if that is larger. */
  double absolute, relative;
  bool mean_as_floor;
  const void *expected; /* on the host; NULL to expect what the reference launch gives */
  size_t argument;      /* its number for messages, from 1; 0 if it has none */
};

/* Memory that no launch may change: an input, or a band beside a buffer. */
struct guarded_range {
  char *memory;
  size_t bytes, argument;
  enum guarded_place { PLACE_INPUT, PLACE_BEFORE, PLACE_AFTER } place;
  const char *original; /* its content on the host; NULL if that has to be saved */
  /* A band in the program's own memory, which may be shorter, or in use for something else. */
  bool is_margin;
};

/* The point that `resolve` and `enqueue` take for the reference kernel. */
#define REFERENCE_POINT (NO_INDEX - 1)

struct tunable {
  struct device *device;
  struct key key;
  struct space space;
  size_t default_point;
  bool narrowed; /* the space is less than the kernel's standard one */
  uint64_t source_hash;
  char compiler[48];                    /* if it is not the device's own; else empty */
  char *description;                    /* of a user's problem, as JSON; else NULL */
  const char *objective;                /* as in objective.h; it is borrowed */
  double flops, bytes, footprint_bytes; /* of one launch; `bytes` is its least traffic */

  struct written_buffer written[MAX_WRITTEN];
  size_t written_count;
  struct guarded_range *guarded;
  size_t guarded_count;
  /* Any candidate may be wrong, and so may the reference: each is checked before it is timed. If
   * not, only the leaders are. */
  bool untrusted;
  bool has_inputs, has_reference_kernel;
  /* It may wait, or be unsafe on its own output: restore everything before each launch, and no
   * gate. */
  bool one_at_a_time;
  /* It is one launch of a program, so it never waits, and whoever describes it has seen what its
   * output proves. */
  bool is_captured;
  bool any_stream; /* it may queue work on other streams too, so a check waits for them all */

  /* Sets `default_point`, for a tunable that puts that off since it costs a compile. May be NULL.
   */
  latune_status (*find_default)(struct tunable *);
  /* May compile. LATUNE_ERROR_COMPILE and LATUNE_ERROR_LAUNCH, here or from `enqueue`, cost only
   * that point. */
  latune_status (*resolve)(const struct tunable *, size_t point, struct launch *);
  /* Queues one launch on the device's stream, and never waits unless `one_at_a_time`. */
  latune_status (*enqueue)(const struct tunable *, size_t point, const struct launch *);
  /* Judges host copies of a written buffer in place of its comparison. May be NULL. */
  latune_status (*compare)(const struct tunable *, const struct written_buffer *, const void *got,
                           const void *expected, bool *agrees);
  bool always_compares; /* `compare` knows the right output, so it is asked about equal bits too */
  void *state;
};
