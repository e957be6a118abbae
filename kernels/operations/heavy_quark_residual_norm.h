#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_heavy_quark_residual_norm(struct element *e) {
  const cplx r = *field_of(e, 1);
  add_norm(&e->sum[0], e->x);
  add_norm(&e->sum[1], r);
}
