#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_axpy_cg_norm(struct element *e) {
  const cplx before = e->y;
  e->y = plus_scaled(e->y, e->a.re, e->x);
  add_norm(&e->sum[0], e->y);
  add_re_dot(&e->sum[1], e->y, minus(e->y, before));
}
