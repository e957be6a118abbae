#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_axpy(struct element *e) { e->y = plus_scaled(e->y, e->a.re, e->x); }
