/* What the host passes to an element-wise kernel or a reduction that has several sources, or whose
 * scalars are on the device. */
#pragma once

#include "kernels/site/blas_arguments.h"

/* A number in device memory for each source, as in latune_term. It is absent if `values` is NULL.
 */
struct scalar_term {
  const double *values;
  uint32_t stride, is_complex;
};

enum { MAX_TERMS = 2 };

struct batch_arguments {
  struct blas_arguments first; /* those of the first source, but for its scalars */
  uint32_t sources, pitches[MAX_FIELDS];
  struct scalar_term times[MAX_SCALARS][MAX_TERMS], over[MAX_SCALARS][MAX_TERMS];
  /* A launch takes longer the more it is passed, so a GPU's kernel leaves off rows that it never
   * reads. */
  double factors[FIXED_BOUND(FACTOR_ROWS, MAX_SOURCES)][MAX_SCALARS][2];
};
