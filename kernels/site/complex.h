/* Arithmetic in the working precision, which the includer chooses with REAL_BYTES. Contraction is
 * off and each fused multiply-add is spelt out, so that no unrolling changes a bit. */
#pragma once

#include "core/portable/platform.h"

#if REAL_BYTES == 8
typedef double real;
#define real_fma fma
#define WITH_REAL(name) name##_double
#else
typedef float real;
#define real_fma fmaf
#define WITH_REAL(name) name##_float
#endif

typedef struct {
  real re, im;
} cplx;

SITE_FUNCTION cplx make_cplx(real re, real im) {
  const cplx result = {re, im};
  return result;
}

SITE_FUNCTION cplx plus(cplx x, cplx y) { return make_cplx(x.re + y.re, x.im + y.im); }
SITE_FUNCTION cplx minus(cplx x, cplx y) { return make_cplx(x.re - y.re, x.im - y.im); }
SITE_FUNCTION cplx negated(cplx x) { return make_cplx(-x.re, -x.im); }
SITE_FUNCTION cplx conjugate(cplx x) { return make_cplx(x.re, -x.im); }
SITE_FUNCTION cplx scaled(real a, cplx x) { return make_cplx(a * x.re, a * x.im); }

/* y + a x */
SITE_FUNCTION cplx plus_scaled(cplx y, real a, cplx x) {
  return make_cplx(real_fma(a, x.re, y.re), real_fma(a, x.im, y.im));
}

SITE_FUNCTION cplx times_i(cplx x) { return make_cplx(-x.im, x.re); }

/* A x */
SITE_FUNCTION cplx product(cplx a, cplx x) {
  return plus_scaled(scaled(a.re, x), a.im, times_i(x));
}

/* y + A x */
SITE_FUNCTION cplx plus_product(cplx y, cplx a, cplx x) {
  return plus_scaled(plus_scaled(y, a.re, x), a.im, times_i(x));
}
