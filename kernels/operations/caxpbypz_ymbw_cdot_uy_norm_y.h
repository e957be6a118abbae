#pragma once

#include "kernels/operations/caxpbypz_ymbw.h"

SITE_FUNCTION void formula_caxpbypz_ymbw_cdot_uy_norm_y(struct element *e) {
  formula_caxpbypz_ymbw(e);
  add_dot(&e->sum[0], e->u, e->y);
  add_norm(&e->sum[2], e->y);
}
