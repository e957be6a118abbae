/* The memory that trials run on, and how a candidate is launched on it. */
#pragma once

#include "core/types/candidate.h"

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

struct rig {
  struct device *device;
  const char *name; /* of the kernel */
  struct launch_traits traits;
  struct written_buffer written[MAX_WRITTEN];
  size_t written_count;
  struct guarded_range *guarded;
  size_t guarded_count;
  bool has_inputs;
  /* Makes a candidate the one that is launched next. May be NULL. LATUNE_ERROR_COMPILE and
   * LATUNE_ERROR_LAUNCH, here or from `enqueue`, cost only that candidate. */
  latune_status (*load)(const struct rig *, struct candidate *);
  /* Queues one launch on the device's stream. */
  latune_status (*enqueue)(const struct rig *, const struct candidate *);
  /* Judges host copies of a written buffer in place of its comparison. May be NULL. */
  latune_comparer compare;
  void *compare_data;
  void *state;
};
