#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_caxpby(struct element *e) {
  e->y = plus_product(product(e->b, e->y), e->a, e->x);
}
