#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_cxpaypbz(struct element *e) {
  e->z = plus_product(plus_product(e->x, e->a, e->y), e->b, e->z);
}
