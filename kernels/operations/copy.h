#pragma once

#include "kernels/site/formula.h"

SITE_FUNCTION void formula_copy(struct element *e) { e->y = e->x; }
