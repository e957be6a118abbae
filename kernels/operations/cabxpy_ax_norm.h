#pragma once

#include "kernels/operations/cabxpy_ax.h"

SITE_FUNCTION void formula_cabxpy_ax_norm(struct element *e) {
  formula_cabxpy_ax(e);
  add_norm(&e->sum[0], e->y);
}
