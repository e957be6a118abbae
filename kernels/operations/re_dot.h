#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_re_dot(struct element *e) { add_re_dot(&e->sum[0], e->x, e->y); }
