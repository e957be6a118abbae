#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_triple_cg_reduction(struct element *e) {
  add_norm(&e->sum[0], e->x);
  add_norm(&e->sum[1], e->y);
  add_re_dot(&e->sum[2], e->y, e->z);
}
