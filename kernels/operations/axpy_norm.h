#include "kernels/site/formula.h"

SITE_FUNCTION void formula_axpy_norm(struct element *e) {
  e->y = plus_scaled(e->y, e->a.re, e->x);
  add_norm(&e->sum[0], e->y);
}
