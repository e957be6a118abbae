/* A problem at small extents that nothing divides. */
#pragma once

#include "core/problem/problem.h"

/* Zero is a valid one to free. */
struct resized_problem {
  struct problem problem; /* it owns only its arguments, and borrows the rest from the original */
  bool exists;            /* the original's data can be made at other extents, and follow them */
  bool stands_for_all;    /* no constraint, and no extent that was kept, could hide a need for some
                             sizes */
};

/* The original must be finished, and outlive the result. An expression that has no valid value at
 * the new extents is LATUNE_ERROR_ARGUMENT. Whatever the result, resized_problem_free must follow.
 */
latune_status problem_resize(const struct problem *original, struct resized_problem *resized);
void resized_problem_free(struct resized_problem *resized);

/* Whether the extents decide which points are allowed. */
bool problem_constrains_sizes(const struct problem *problem);
