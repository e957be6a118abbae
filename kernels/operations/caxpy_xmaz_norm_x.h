#pragma once

#include "kernels/operations/caxpy_xmaz.h"

SITE_FUNCTION void formula_caxpy_xmaz_norm_x(struct element *e) {
  formula_caxpy_xmaz(e);
  add_norm(&e->sum[0], e->x);
}
