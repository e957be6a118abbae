#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_caxpbypz_ymbw(struct element *e) {
  e->z = plus_product(plus_product(e->z, e->a, e->x), e->b, e->y);
  e->y = plus_product(e->y, negated(e->b), e->w);
}
