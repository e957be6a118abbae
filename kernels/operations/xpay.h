#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_xpay(struct element *e) { e->y = plus_scaled(e->x, e->a.re, e->y); }
