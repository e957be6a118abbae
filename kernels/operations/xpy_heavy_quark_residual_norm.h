#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_xpy_heavy_quark_residual_norm(struct element *e) {
  const cplx r = *field_of(e, 2);
  add_norm(&e->sum[0], plus(e->x, e->y));
  add_norm(&e->sum[1], r);
}
