/* Means of the tunings' figures. */
#pragma once

#include "db/tunings.h"

#include <math.h>

/* A geometric mean, with its extremes. Start one at zero; it passes over what is not positive and
 * finite. */
struct mean {
  size_t count;
  double logarithms, least, most;
  const struct tuning *least_at, *most_at;
};

void mean_add(struct mean *mean, double value, const struct tuning *tuning);
static inline double mean_of(const struct mean *mean) {
  return mean->count ? exp(mean->logarithms / (double)mean->count) : NAN;
}
