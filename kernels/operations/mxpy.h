#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_mxpy(struct element *e) { e->y = minus(e->y, e->x); }
