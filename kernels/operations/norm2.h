#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_norm2(struct element *e) { add_norm(&e->sum[0], e->x); }
