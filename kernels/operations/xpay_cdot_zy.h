#pragma once

#include "kernels/operations/xpay.h"

SITE_FUNCTION void formula_xpay_cdot_zy(struct element *e) {
  formula_xpay(e);
  add_dot(&e->sum[0], e->z, e->y);
}
