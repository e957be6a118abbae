#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_xpy(struct element *e) { e->y = plus(e->y, e->x); }
