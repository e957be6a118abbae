/* Turns the arguments of a batch into those of one source, so that the loops around the formulas,
 * and with them the bits, are those of a single field. */
#pragma once

#include "kernels/site/batch_arguments.h"
#include "kernels/site/complex.h"

/* Scalars are worked out in double, as on the host, and rounded once. */
struct wide_complex {
  double re, im;
};

SITE_FUNCTION struct wide_complex wide_product(struct wide_complex x, double re, double im) {
  const struct wide_complex result = {x.re * re - x.im * im, x.re * im + x.im * re};
  return result;
}

SITE_FUNCTION struct wide_complex times_terms(struct wide_complex x,
                                              const struct scalar_term *terms, uint32_t source) {
  UNROLL
  for (int i = 0; i < MAX_TERMS; i++) {
    const double *values = terms[i].values;
    const uint64_t at = (uint64_t)source * terms[i].stride;
    x = wide_product(x, values ? values[at] : 1,
                     values && terms[i].is_complex ? values[at + 1] : 0);
  }
  return x;
}

/* A divisor of 0 gives 0, so a source that is already solved stays as it is. */
SITE_FUNCTION cplx source_scalar(const struct batch_arguments *batch, uint32_t source, int index) {
  const struct wide_complex one = {1, 0}, factor = {batch->factors[source][index][0],
                                                    batch->factors[source][index][1]};
  struct wide_complex above = times_terms(factor, batch->times[index], source),
                      below = times_terms(one, batch->over[index], source);
  if (below.im != 0) { /* the conjugate is scaled, so that its square cannot overflow */
    const double size = fabs(below.re) + fabs(below.im), re = below.re / size,
                 im = -below.im / size;
    above = wide_product(above, re, im), below = wide_product(below, re, im);
  }
  if (below.re == 0) return make_cplx(0, 0);
  return make_cplx((real)(above.re / below.re), (real)(above.im / below.re));
}

SITE_FUNCTION struct blas_arguments source_arguments(const int *fixed,
                                                     const struct batch_arguments *batch,
                                                     uint32_t source, const cplx *scalars) {
  struct blas_arguments own = batch->first;
  UNROLL
  for (int f = 0; f < MAX_FIELDS; f++)
    if ((FIXED(READS) | FIXED(WRITES)) >> f & 1)
      own.fields[f] = source_records(own.fields[f], batch->pitches[f], source);
  UNROLL
  for (int i = 0; i < FIXED(SCALARS); i++) {
    own.scalars.WITH_REAL(as)[i + i] = scalars[i].re;
    own.scalars.WITH_REAL(as)[i + i + 1] = scalars[i].im;
  }
  if (!FIXED(SUMS)) return own;
  const uint64_t earlier_sums = (uint64_t)source * (uint32_t)FIXED(SUMS);
  own.limbs += (uint64_t)source * MAX_SUMS * LIMBS;
  own.count_offset -= source * (2 * MAX_SUMS * LIMBS - 1); /* the counts are side by side */
  own.sent += earlier_sums;
  if (own.rounded) own.rounded += earlier_sums;
  return own;
}
