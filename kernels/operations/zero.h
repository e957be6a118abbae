#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_zero(struct element *e) { e->x = make_cplx(0, 0); }
