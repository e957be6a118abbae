#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_caxpy_xmaz(struct element *e) {
  e->y = plus_product(e->y, e->a, e->x);
  e->x = plus_product(e->x, negated(e->a), e->z);
}
