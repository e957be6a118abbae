#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_triple_cg_update(struct element *e) {
  e->y = plus_scaled(e->y, e->a.re, e->w);
  e->z = plus_scaled(e->z, -e->a.re, e->x);
  e->w = plus_scaled(e->z, e->b.re, e->w);
}
