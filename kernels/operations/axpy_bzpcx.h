#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_axpy_bzpcx(struct element *e) {
  e->y = plus_scaled(e->y, e->a.re, e->x);
  e->x = plus_scaled(scaled(e->c.re, e->x), e->b.re, e->z);
}
