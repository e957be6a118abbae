#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_caxpbypczpw(struct element *e) {
  e->w = plus_product(plus_product(plus_product(e->w, e->a, e->x), e->b, e->y), e->c, e->z);
}
