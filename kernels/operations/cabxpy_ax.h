#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_cabxpy_ax(struct element *e) {
  e->x = scaled(e->a.re, e->x);
  e->y = plus_product(e->y, e->b, e->x);
}
