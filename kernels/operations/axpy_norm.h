#pragma once

#include "kernels/operations/axpy.h"

SITE_FUNCTION void formula_axpy_norm(struct element *e) {
  formula_axpy(e);
  add_norm(&e->sum[0], e->y);
}
