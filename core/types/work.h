/* Knobs that set how much a launch does, as steps for each launch do. Points that differ in one
 * rightly give different outputs. */
#pragma once

#include "core/types/space.h"

/* Zero is no such knob. */
struct work_knobs {
  enum {
    WORK_IS_FIXED,
    WORK_IS_GUESSED,   /* an objective reads them */
    WORK_IS_CONFIRMED, /* and they have been seen to change the output */
    WORK_IS_NAMED
  } kind;
  bool has[MAX_KNOBS];
};

/* Adds the knobs in a text with commas between, which may be NULL. */
latune_status work_knobs_add(struct work_knobs *work, const struct space *space, const char *names);

bool work_is_equal(const struct work_knobs *work, const struct space *space, size_t a, size_t b);
