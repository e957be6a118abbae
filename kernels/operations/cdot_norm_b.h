#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_cdot_norm_b(struct element *e) {
  add_dot(&e->sum[0], e->x, e->y);
  add_norm(&e->sum[2], e->y);
}
