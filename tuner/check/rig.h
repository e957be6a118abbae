/* The memory that trials run on, and how a candidate is launched on it. */
#pragma once

#include "core/types/candidate.h"

/* Each argument may have two bands, and a built-in kernel lists each part of a field with gaps. */
enum { MAX_RIG_BUFFERS = 3 * MAX_ARGUMENTS + 1 };

/* What a pure output holds before a checked launch: an ordinary number in every format. A NaN would
 * hide the errors of a kernel that adds to it. */
enum { POISON = 0x3f };

/* A stated tolerance. A number's error may be `absolute + relative * size`, where its size is that
 * of the expected number, or with `has_floor` the buffer's typical size if that is larger. */
struct tolerance {
  bool is_stated, has_floor;
  bool bounds_total; /* `absolute` is for the sum of the errors */
  double absolute, relative;
};

struct rig_buffer {
  char *memory; /* on the host, for a value */
  size_t bytes;
  unsigned role; /* as an argument's; an output that overlaps an input is LATUNE_INOUT */
  const char
      *original;   /* its first content where kernels can read it; NULL if that has to be saved */
  size_t argument; /* its number for messages, from 1; 0 if it has none */
  enum { PLACE_ARGUMENT, PLACE_BEFORE, PLACE_AFTER, PLACE_RESULT, PLACE_REACHED } place;
  enum element_type element;
  bool guesses_element; /* it is taken for reals if its content looks like them */
  bool may_be_input;    /* it becomes one if the reference leaves it as it is */
  size_t lanes;
  enum comparison comparison;
  struct tolerance tolerance;
  const void *expected; /* on the host; NULL to expect what the reference launch gives */
  struct domain domain;
  bool is_made_up; /* latune has drawn its elements at random, so their order means nothing */
  bool takes_any_integer; /* and they are integers, with no bound given */
};

struct rig {
  struct device *device;
  const char *name; /* of the kernel */
  struct launch_traits traits;
  bool is_borrowed; /* the buffers outlive it, so they get their bits back */
  bool is_in_place; /* and are the program's own, so only its outputs are ever written to */
  struct rig_buffer buffers[MAX_RIG_BUFFERS];
  size_t count;
  /* Makes a candidate the one that is launched next. May be NULL. LATUNE_ERROR_COMPILE and
   * LATUNE_ERROR_LAUNCH, here or from `enqueue`, cost only that candidate. */
  latune_status (*load)(const struct rig *, struct candidate *);
  /* Queues one launch on the device's stream. */
  latune_status (*enqueue)(const struct rig *, const struct candidate *);
  /* Judges host copies of a written buffer in place of its comparison. May be NULL. */
  latune_comparer compare;
  latune_collector collect; /* of results that launches make elsewhere; may be NULL */
  latune_voucher vouch;     /* for launches that no real can make fault; may be NULL */
  latune_resetter reset;    /* of what launches change besides these buffers; may be NULL */
  void *user_data;
  void *state;
};

static inline size_t buffer_elements(const struct rig_buffer *buffer) {
  return buffer->bytes / element_bytes(buffer->element);
}

static inline bool buffer_is_band(const struct rig_buffer *buffer) {
  return buffer->place == PLACE_BEFORE || buffer->place == PLACE_AFTER;
}

static inline bool buffer_is_compared(const struct rig_buffer *buffer) {
  return buffer->role & LATUNE_OUT && buffer->comparison != COMPARE_NOTHING;
}
