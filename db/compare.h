/* Which keys got slower or faster between two sets of tunings. */
#pragma once

#include "db/tunings.h"

struct comparison_of_tunings {
  size_t common; /* keys that both sets have timed */
  size_t slower, faster;
  struct change {
    const struct tuning *old, *new;
  } * changes; /* `slower + faster` of them, in the order of the new set */
};

/* A key has changed if its time, or its objective, moved by more than the threshold and by more
 * than the noise. This sorts `old`. The changes point into both lists, and the caller frees
 * `comparison->changes`. */
latune_status tunings_compare(struct tuning_list *old, const struct tuning_list *new,
                              double threshold_percent, struct comparison_of_tunings *comparison);
