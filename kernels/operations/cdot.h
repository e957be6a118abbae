#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_cdot(struct element *e) { add_dot(&e->sum[0], e->x, e->y); }
