/* The reference for element-wise kernels and reductions: it evaluates the steps and results in a
 * kernel's row, as text, in plain loops of long double. It shares no code with the kernels. */
#pragma once

#include "kernels/operation.h"

#include <complex.h>

struct reference_sums {
  double values[3];
  double magnitudes[3]; /* the sums of the terms' magnitudes, which errors are relative to */
};

/* Updates `fields`, which are host arrays of `sites` times `site_values` numbers in the order of
 * the kernel's arguments. Fails if the row's text is not understood. */
latune_status reference_steps(const struct operation *operation, const double scalars[3][2],
                              double complex *const *fields, size_t sites, size_t site_values,
                              struct reference_sums *sums);
