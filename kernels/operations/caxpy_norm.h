#pragma once

#include "kernels/operations/caxpy.h"

SITE_FUNCTION void formula_caxpy_norm(struct element *e) {
  formula_caxpy(e);
  add_norm(&e->sum[0], e->y);
}
