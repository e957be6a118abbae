#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_caxpy(struct element *e) { e->y = plus_product(e->y, e->a, e->x); }
