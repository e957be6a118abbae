#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_axpby(struct element *e) {
  e->y = plus_scaled(scaled(e->b.re, e->y), e->a.re, e->x);
}
