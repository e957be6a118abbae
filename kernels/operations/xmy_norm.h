#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_xmy_norm(struct element *e) {
  e->y = minus(e->x, e->y);
  add_norm(&e->sum[0], e->y);
}
