/* How close the sizes of two problems of one kernel are, by their volumes and descriptions. */
#pragma once

#include "core/base/basics.h"

struct likeness {
  /* In doublings, the most by which any extent, buffer or integer is larger in the second problem,
   * and the most by which any is smaller. Other types of elements, and other flags, are infinitely
   * far. */
  double growth, shrinkage;
  double memory_distance; /* the larger of those, leaving out the integers */
  bool is_rounder;        /* some size of the second is a multiple of a higher power of two */
  bool has_same_sizes;    /* and the same integers, but for those that may vary */
  bool has_same_checks;   /* the two differ in nothing but sizes and values */
};

static inline double likeness_distance(struct likeness likeness) {
  return MAX(likeness.growth, likeness.shrinkage);
}

struct sized_problem {
  const char *volume;
  const char *description; /* as problem_describe gives it; "" if there is none */
};

struct likeness likeness_of(struct sized_problem first, struct sized_problem second);
