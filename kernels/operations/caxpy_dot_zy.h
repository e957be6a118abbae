#pragma once

#include "kernels/operations/caxpy.h"

SITE_FUNCTION void formula_caxpy_dot_zy(struct element *e) {
  formula_caxpy(e);
  add_dot(&e->sum[0], e->z, e->y);
}
