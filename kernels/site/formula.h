/* What the formula of an operation works on. */
#pragma once

#include "kernels/site/blas_arguments.h"
#include "kernels/site/complex.h"

/* One complex number of each field, the scalars, and the running sums. */
struct element {
  cplx x, y, z, w, u;
  cplx a, b, c; /* a real scalar is `.re` */
  double sum[MAX_SUMS];
};

/* The number of field `index`, in the order of the operation's arguments. */
SITE_FUNCTION cplx *field_of(struct element *e, int index) {
  return index == 0 ? &e->x : index == 1 ? &e->y : index == 2 ? &e->z : index == 3 ? &e->w : &e->u;
}

typedef void formula(struct element *e);

/* Products are formed in double, where those of floats are exact and cannot overflow. */
SITE_FUNCTION void add_re_dot(double *sum, cplx x, cplx y) {
  *sum = fma((double)x.im, (double)y.im, fma((double)x.re, (double)y.re, *sum));
}

SITE_FUNCTION void add_norm(double *sum, cplx x) { add_re_dot(sum, x, x); }

/* Adds conj(x) y to two sums. */
SITE_FUNCTION void add_dot(double *sums, cplx x, cplx y) {
  add_re_dot(&sums[0], x, y);
  sums[1] = fma(-(double)x.im, (double)y.re, fma((double)x.re, (double)y.im, sums[1]));
}
