#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_axpy_zpbx(struct element *e) {
  e->y = plus_scaled(e->y, e->a.re, e->x);
  e->x = plus_scaled(e->z, e->b.re, e->x);
}
